"""[demand]: where to learn what people look for."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from pricedawn.settings.fields import Section, Text, WebAddress, listed

Country = Literal["AR", "BR", "CL", "CO", "MX", "PE", "UY"]
Category = Annotated[str, Field(pattern=r"^M[A-Z]{2}\d+$")]


class MercadoLibreSettings(Section):
    country: Annotated[Country, BeforeValidator(lambda code: str(code).upper())]
    client_id: Annotated[Text, BeforeValidator(str)]
    redirect_uri: Text  # sent as typed: it must equal the application's to the letter
    secret: Text = "MERCADOLIBRE_CLIENT_SECRET"  # the name of the secret, never its value
    categories: Annotated[tuple[Category, ...], BeforeValidator(listed)] = ()
    pkce: bool = False
    api_url: WebAddress = "https://api.mercadolibre.com"
    auth_url: WebAddress | None = None


class DemandSettings(Section):
    google_trends: Text = "trends"
    mercadolibre: MercadoLibreSettings | None = None
    max_age_days: int = Field(default=30, ge=1, le=3650)

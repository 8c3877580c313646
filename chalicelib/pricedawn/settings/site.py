"""[sites]: one line for each shop that we visit."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from pricedawn.settings.fields import Currency, Section, Text, Texts, WebAddress, listed


class SiteSettings(Section):
    url: WebAddress
    role: Literal["competitor", "supplier", "own"] = "competitor"
    platform: Literal["sitemap", "shopify", "woocommerce", "jumpseller", "vtex"] | None = None
    sitemap: Annotated[tuple[WebAddress, ...], BeforeValidator(listed)] = ()
    currency: Currency | None = None
    delay: float | None = Field(default=None, ge=0, le=3600)
    include: Texts = ()
    exclude: Texts = ()
    secret: Text | None = None
    prices_include_vat: bool = True
    price_selector: Text | None = None
    trust_visible_prices: bool = False

    @model_validator(mode="before")
    @classmethod
    def _bare_address(cls, value: object) -> object:
        return {"url": value} if isinstance(value, str) else value

    @field_validator("price_selector")
    @classmethod
    def _valid_css(cls, selector: str) -> str:
        from selectolax.lexbor import LexborHTMLParser, SelectolaxError

        try:
            LexborHTMLParser("").css(selector)
        except SelectolaxError:
            raise ValueError(f'"{selector}" is no CSS selector. Write one such as ".price"') from None
        return selector

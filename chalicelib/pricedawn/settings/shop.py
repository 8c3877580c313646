"""[shop]: the merchant."""

from decimal import Decimal
from typing import Annotated

from babel.core import get_global
from pydantic import AfterValidator

from pricedawn.language.word_files import Language
from pricedawn.settings.fields import Currency, Section, Share, Text, TimeZone

_NO_COUNTRY = ("001", "ZZ")  # Unicode's codes for the whole world, and for an unknown place


def _country_code(code: str) -> str:
    if code.upper() not in get_global("territory_zones") or code.upper() in _NO_COUNTRY:
        raise ValueError(f'"{code}" is no country code. Use two letters, such as "CL" or "ES"')
    return code.upper()


class ShopSettings(Section):
    name: Text
    catalog: Text
    currency: Currency
    timezone: TimeZone = "UTC"
    language: Language = "en"
    vat: Share = Decimal(0)
    country: Annotated[str, AfterValidator(_country_code)] | None = None

    @property
    def home_country(self) -> str | None:
        """The country whose prices we want: the one that is set, or else the time zone's. UTC has none."""
        zone = get_global("zone_aliases").get(self.timezone, self.timezone)
        country: str | None = self.country or get_global("zone_territories").get(zone)
        return None if country in _NO_COUNTRY else country

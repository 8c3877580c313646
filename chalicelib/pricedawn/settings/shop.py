"""[shop]: the merchant."""

from decimal import Decimal

from babel.core import get_global

from pricedawn.language.word_files import Language
from pricedawn.settings.fields import NO_COUNTRY, CountryCode, Currency, Share, Text, TimeZone
from pricedawn.settings.shipping import ShippingKeys


class ShopSettings(ShippingKeys):
    name: Text
    catalog: Text
    currency: Currency
    timezone: TimeZone = "UTC"
    language: Language = "en"
    vat: Share = Decimal(0)
    country: CountryCode | None = None

    @property
    def home_country(self) -> str | None:
        """The country whose prices we want: the one that is set, or else the time zone's. UTC has none."""
        zone = get_global("zone_aliases").get(self.timezone, self.timezone)
        country: str | None = self.country or get_global("zone_territories").get(zone)
        return None if country in NO_COUNTRY else country

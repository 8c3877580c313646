"""[shop]: the merchant."""

from decimal import Decimal
from typing import Literal

from pricedawn.settings.fields import Currency, Section, Share, Text, TimeZone


class ShopSettings(Section):
    name: Text
    catalog: Text
    currency: Currency
    timezone: TimeZone = "UTC"
    language: Literal["en", "es"] = "en"
    vat: Share = Decimal(0)

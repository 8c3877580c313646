"""[shop]: the merchant."""

from decimal import Decimal

from pricedawn.language.word_files import Language
from pricedawn.settings.fields import Currency, Section, Share, Text, TimeZone


class ShopSettings(Section):
    name: Text
    catalog: Text
    currency: Currency
    timezone: TimeZone = "UTC"
    language: Language = "en"
    vat: Share = Decimal(0)

"""[pricing]: whose prices count, and what advice to give."""

from decimal import Decimal

from pricedawn.settings.fields import Section, Share, Texts


class PricingSettings(Section):
    min_margin: Share = Decimal(0)
    ignore_sellers: Texts = ()

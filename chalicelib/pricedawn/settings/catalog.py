"""[catalog]: how to read the merchant's file."""

from pricedawn.settings.fields import Section


class CatalogSettings(Section):
    pass

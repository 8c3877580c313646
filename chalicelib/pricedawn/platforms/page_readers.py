"""Read a page by the state that its platform writes into it."""

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.model.variants import FormVariants
from pricedawn.platforms.registry import PLATFORMS

_READERS = [platform.read_page for platform in PLATFORMS if platform.read_page]
_VARIANT_READERS = [platform.read_variants for platform in PLATFORMS if platform.read_variants]


def platform_product(document: Document, currency: str | None) -> Described | None:
    """Give the page's product as its platform describes it. One with no listings means a page that lists products."""
    for read in _READERS:
        product = read(document, currency)
        if product:
            return product
    return None


def form_variants(document: Document, currency: str | None) -> FormVariants:
    """Give the variants that only the product's form tells of. Most pages have none."""
    for read in _VARIANT_READERS:
        variants = read(document, currency)
        if variants:
            return variants
    return FormVariants()

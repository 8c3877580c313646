"""The platforms whose state has a known shape."""

from pricedawn.extract.described import Described
from pricedawn.extract.document import Document
from pricedawn.extract.embedded.jumpseller import jumpseller_product
from pricedawn.extract.embedded.magento import magento_product
from pricedawn.extract.embedded.prestashop import prestashop_product
from pricedawn.extract.embedded.shopify import shopify_product
from pricedawn.extract.embedded.vtex import vtex_product
from pricedawn.extract.embedded.woocommerce import woocommerce_product

_READERS = (woocommerce_product, magento_product, prestashop_product, shopify_product, vtex_product, jumpseller_product)


def platform_product(document: Document, currency: str | None) -> Described | None:
    """The page's product by its platform's account. One with no listings says that the page is a list of products."""
    return next(filter(None, (read(document, currency) for read in _READERS)), None)

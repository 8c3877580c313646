"""The platforms whose state has a known shape."""

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.platforms.jumpseller.page import jumpseller_product
from pricedawn.platforms.magento.page import magento_product
from pricedawn.platforms.prestashop.page import prestashop_product
from pricedawn.platforms.shopify.page import shopify_product
from pricedawn.platforms.vtex.page import vtex_product
from pricedawn.platforms.woocommerce.page import woocommerce_product

_READERS = (woocommerce_product, magento_product, prestashop_product, shopify_product, vtex_product, jumpseller_product)


def platform_product(document: Document, currency: str | None) -> Described | None:
    """The page's product by its platform's account. One with no listings says that the page is a list of products."""
    return next(filter(None, (read(document, currency) for read in _READERS)), None)

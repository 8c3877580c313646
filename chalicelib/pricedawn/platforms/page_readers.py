"""Read a page by the state that its platform writes into it."""

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.platforms.registry import PLATFORMS
from pricedawn.platforms.tiendanube import page as tiendanube_page

_READERS = [platform.read_page for platform in PLATFORMS if platform.read_page]
_READERS.append(tiendanube_page.read_page)  # it has no list or export, so the registry does not name it


def platform_product(document: Document, currency: str | None) -> Described | None:
    """Give the page's product as its platform describes it. One with no listings means a page that lists products."""
    for read in _READERS:
        product = read(document, currency)
        if product:
            return product
    return None

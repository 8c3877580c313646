"""The page's own product in each syntax, the most trusted first."""

from dataclasses import dataclass

from pricedawn.extract.markup.json_ld import json_ld_things
from pricedawn.extract.markup.microdata import microdata_things
from pricedawn.extract.markup.open_graph import open_graph_product
from pricedawn.extract.markup.products import described_products
from pricedawn.extract.names import alike, same_page, share_within, words_of
from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.model.offer import PriceSource

_LISTS = {"collectionpage", "searchresultspage", "offercatalog"}


@dataclass(frozen=True, slots=True)
class Markup:
    products: list[Described]  # the page's own, once for each time that schema.org describes it
    open_graph: Described
    is_list: bool  # it says so, or describes several products of which none is the page's


def read_markup(document: Document, heading: str, currency: str | None) -> Markup:
    titles = [words for words in map(words_of, (heading, document.meta.get("og:title"), document.title)) if words]
    own: list[Described] = []
    is_list = False
    for source in (PriceSource.JSON_LD, PriceSource.MICRODATA):
        if own and all(listing.gtin and listing.price and listing.sku for listing in own[0].listings):
            break  # no gap is left that is worth parsing the page for
        is_json = source == PriceSource.JSON_LD
        things = json_ld_things(document) if is_json else microdata_things(document, currency, rdfa=not own)
        products = described_products(things, source, currency)
        ours = _ours(products, titles, document.url)
        if own and len(products) > 1:  # cards often have microdata where the main product has only JSON-LD
            ours = [product for product in ours if _fit(product, titles, document.url) >= 1.5]
        own += ours
        is_list |= any(thing.types & _LISTS for thing in things) or (not ours and len(products) > 2)
    return Markup(own, open_graph_product(document, currency), is_list)


def _ours(products: list[Described], titles: list[frozenset[str]], page_url: str) -> list[Described]:
    """The product that fits the page best, and those that repeat it, as review widgets and variants do."""
    if not products:
        return []
    fits = [_fit(product, titles, page_url) for product in products]
    best = max(zip(fits, products, strict=True), key=lambda pair: pair[0] + 0.3 * pair[1].priced)
    fit, main = best
    name = words_of(main.title)
    names = {words_of(product.title) for product in products if product.title}
    if len(names) > 2 and fit < 1.3:
        return []
    code = words_of(main.listings[0].sku)
    is_named = any(alike(name, title) or (code and code <= title) for title in titles)
    is_here = _is_here(main, page_url)
    if titles and not is_named and (is_here is False or (is_here is None and len(names) > 1)):
        return []
    repeats = [
        product
        for product, own_fit in zip(products, fits, strict=True)
        if product is not main
        and (own_fit >= fit - 0.01 or not product.priced or not main.priced or own_fit >= 2.5)
        and (words_of(product.title) == name or (own_fit > 2 and _is_here(product, page_url)) or len(names) == 1)
        and _is_here(product, page_url) is not False
    ]
    return [main, *repeats]


def _fit(product: Described, titles: list[frozenset[str]], page_url: str) -> float:
    """Up to two points for the name, and two more or less for the address."""
    name = words_of(product.title)
    likeness = max((share_within(name, title) + share_within(title, name) for title in titles), default=0)
    return likeness + {True: 2, None: 0, False: -1}[_is_here(product, page_url)]


def _is_here(product: Described, page_url: str) -> bool | None:
    addresses = [url for url in (product.url, *(listing.url for listing in product.listings[:20])) if url]
    addresses = [url for url in addresses if not url.startswith(("#", "_:"))]
    return any(same_page(url, page_url) for url in addresses) if addresses else None

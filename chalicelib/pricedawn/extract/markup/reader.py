"""The page's own product in each syntax, the most trusted first."""

from dataclasses import dataclass
from itertools import islice

from pricedawn.extract.markup.json_ld import json_ld_things
from pricedawn.extract.markup.microdata import microdata_things
from pricedawn.extract.markup.open_graph import open_graph_product
from pricedawn.extract.markup.products import described_products
from pricedawn.extract.markup.thorough import thorough_things
from pricedawn.extract.names import alike, likeness, same_page, words_of
from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.model.offer import PriceSource

_LIST_TYPES = {"collectionpage", "searchresultspage", "offercatalog"}
_ARTICLE_TYPES = {"blogposting", "newsarticle", "blog"}
_MAX_REFERENCES = 50
# Points for how well a product fits the page. Its name gives up to 2.
_FIT_BY_ADDRESS = {True: 2, None: 0, False: -1}  # it is the page's, there is none, it is another page's
_BONUS_FOR_A_PRICE = 0.3
_MIN_FIT_AMONG_MANY = 1.3
_MIN_FIT_AS_SECOND_SOURCE = 1.5
_SURE_FIT = 2.5


@dataclass(frozen=True, slots=True)
class Markup:
    products: list[Described]  # the page's own, once for each time that schema.org describes it
    open_graph: Described
    is_list: bool  # it says so, or describes several products of which none is the page's
    is_article: bool


def read_markup(document: Document, heading: str, *, currency: str | None, country: str | None) -> Markup:
    """Read what the page's markup says of its own product, leaving out the products that it recommends."""
    page = _PageIdentity(document, heading)
    open_graph = open_graph_product(document, currency)

    things = json_ld_things(document)
    products = described_products(things, PriceSource.JSON_LD, currency=currency, country=country)
    in_json_ld = page.own_products(products)
    is_list = not in_json_ld and len(products) > 2
    is_list |= any(thing.types & _LIST_TYPES for thing in things)
    is_article = any(thing.types & _ARTICLE_TYPES for thing in things)
    if in_json_ld and _is_complete(in_json_ld[0]):
        return Markup(in_json_ld, open_graph, is_list=is_list, is_article=is_article)

    things = microdata_things(document, currency, rdfa=not in_json_ld)
    products = described_products(things, PriceSource.MICRODATA, currency=currency, country=country)
    in_html = page.own_products(products, is_second_source=bool(in_json_ld))
    is_list |= not in_html and len(products) > 2
    is_list |= any(thing.types & _LIST_TYPES for thing in things)

    is_priced = any(product.priced for product in (*in_json_ld, *in_html, open_graph))
    only_other_products = bool(products) and not in_html
    # The quick reader misses what `itemref` adds to an offer, such as its currency and stock.
    has_references = bool(in_html) and _refers_to_offer_details(document)
    if has_references or (not is_priced and not only_other_products):
        for things in thorough_things(document, currency):
            products = described_products(things, PriceSource.MICRODATA, currency=currency, country=country)
            own = page.own_products(products, is_second_source=bool(in_json_ld))
            if any(product.priced for product in own):
                return Markup(in_json_ld + own, open_graph, is_list=is_list, is_article=is_article)
    return Markup(in_json_ld + in_html, open_graph, is_list=is_list, is_article=is_article)


def _refers_to_offer_details(document: Document) -> bool:
    """Whether an offer has an `itemref`. Those of galleries and reviews are not worth the cost of extruct."""
    for position in islice(document.places(b"itemref="), _MAX_REFERENCES):
        tag = document.html[document.html.rfind(b"<", 0, position) : document.html.find(b">", position)]
        if b"Offer" in tag:
            return True
    return False


def _is_complete(product: Described) -> bool:
    """Whether no gap is left that is worth parsing the page for."""
    return all(listing.gtin and listing.price and listing.sku for listing in product.listings)


class _PageIdentity:
    """The page's titles and address, which tell its own product from the others that it describes."""

    def __init__(self, document: Document, heading: str) -> None:
        self._url = document.url
        titles = (heading, document.meta.get("og:title"), document.title)
        self._titles = [words for words in map(words_of, titles) if words]

    def own_products(self, products: list[Described], *, is_second_source: bool = False) -> list[Described]:
        """Return the product that fits the page best, and those that repeat it, as review widgets and variants do."""
        if not products:
            return []
        main = max(products, key=lambda product: self._fit(product) + _BONUS_FOR_A_PRICE * product.priced)
        name_count = len({words_of(product.title) for product in products if product.title})
        if not self._is_own(main, name_count):
            return []
        repeats = [product for product in products if product is not main and self._repeats(product, main, name_count)]
        own = [main, *repeats]
        if is_second_source and len(products) > 1:  # cards often have microdata where the main product has none
            return [product for product in own if self._fit(product) >= _MIN_FIT_AS_SECOND_SOURCE]
        return own

    def _is_own(self, product: Described, name_count: int) -> bool:
        """Whether the best fitting of products with so many different names fits well enough."""
        if name_count > 2 and self._fit(product) < _MIN_FIT_AMONG_MANY:
            return False
        name = words_of(product.title)
        sku = words_of(product.listings[0].sku)
        if not self._titles or any(alike(name, title) or (sku and sku <= title) for title in self._titles):
            return True
        has_page_address = self._has_page_address(product)
        if has_page_address is None:
            return name_count <= 1
        return has_page_address

    def _repeats(self, product: Described, main: Described, name_count: int) -> bool:
        """Whether a product is the main one, described again."""
        has_page_address = self._has_page_address(product)
        if has_page_address is False:
            return False
        fit = self._fit(product)
        fits_worse = fit < self._fit(main) - 0.01 and fit < _SURE_FIT
        if fits_worse and product.priced and main.priced:
            return False
        has_same_name = name_count == 1 or words_of(product.title) == words_of(main.title)
        return has_same_name or (has_page_address is True and fit > _FIT_BY_ADDRESS[True])

    def _fit(self, product: Described) -> float:
        name = words_of(product.title)
        name_fit = max((likeness(name, title) for title in self._titles), default=0)
        return name_fit + _FIT_BY_ADDRESS[self._has_page_address(product)]

    def _has_page_address(self, product: Described) -> bool | None:
        """Whether one of the product's addresses is the page's. None if it has no address."""
        urls = [product.url, *(listing.url for listing in product.listings[:20])]
        addresses = [url for url in urls if url and not url.startswith(("#", "_:"))]
        if not addresses:
            return None
        return any(same_page(address, self._url) for address in addresses)

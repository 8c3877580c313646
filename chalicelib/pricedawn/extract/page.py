"""Page bytes in, listings out."""

from urllib.parse import parse_qsl, urlsplit

from pricedawn.extract.app_state import app_state_product
from pricedawn.extract.kinds import MANY_CARDS, announced_kind, empty_kind, looks_like_a_list, looks_like_a_product
from pricedawn.extract.markup.open_graph import open_graph_currency
from pricedawn.extract.markup.reader import Markup, read_markup
from pricedawn.extract.merge import Claim, merge_markup, merge_state
from pricedawn.extract.names import words_of
from pricedawn.extract.settle import priced, settled, with_tax_doubt, with_trusted
from pricedawn.extract.tidy import tidied
from pricedawn.extract.visible.heading import Headings
from pricedawn.extract.visible.labels import printed_codes
from pricedawn.extract.visible.selector import selected_price
from pricedawn.extract.visible.view import GLANCE, SEARCH, View, look
from pricedawn.formats.html.described import agree
from pricedawn.formats.html.document import Document
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Availability, Doubt, Listing, PriceSource
from pricedawn.model.reading import PageHints, PageKind, Reading
from pricedawn.platforms.page_readers import platform_product
from pricedawn.text.bot_check import is_bot_check

EXTRACTOR_VERSION = 9
"""Raised whenever the same bytes may give another answer."""

_SETTLED_BY_TRUST = (Doubt.WEAK_VISIBLE, Doubt.SEVERAL_PRICES)


def read_page(body: bytes, url: str, hints: PageHints, content_type: str | None = None) -> Reading:
    """The offers on a page. The same arguments always give the same answer, and threads may call it at once."""
    if is_bot_check(body):
        return Reading(PageKind.BOT_CHECK)
    document = Document(body, url, content_type)
    headings = Headings(document)
    currency = open_graph_currency(document) or hints.currency
    markup = read_markup(document, headings.first, currency)
    name = next((product.title for product in markup.products if product.title), None)
    if (kind := announced_kind(document, headings.first)) and not (name and words_of(name) == words_of(headings.first)):
        return Reading(kind)

    claims = _markup_claims(markup)
    currency = next((claim.listing.currency for claim in claims if claim.listing.currency), currency)
    places = headings.of(name)
    name = name or (places[0].text if places else markup.open_graph.title or document.title)
    state = platform_product(document, currency)
    if state and not state.listings:
        return Reading(PageKind.CATEGORY)
    if not state and not markup.is_list and not _has_price(claims):
        state = app_state_product(document, name, currency)
    if state:
        claims = merge_state(claims, state, name)

    thorough = not _has_price(claims) or hints.trust_visible_prices
    view = look(document, places, currency, SEARCH if thorough else GLANCE)
    described = bool(state or markup.products or markup.open_graph.priced)
    if not state and _may_be_a_list(claims, markup, view) and looks_like_a_list(view):
        return Reading(PageKind.CATEGORY)
    if markup.is_list and not described and not (view.is_clear and view.controls.can_buy):
        return Reading(PageKind.CATEGORY)  # unless only the recommended products have markup
    listings = _priced(claims, view, hints, document, currency)
    by_user = listings[0].price_source == PriceSource.SELECTOR
    if not described and not by_user and not looks_like_a_product(document, view):
        return Reading(empty_kind(document, view))
    listings = _completed(listings, document, view, name)
    if not described and not listings[0].price and not listings[0].identifiable:
        return Reading(empty_kind(document, view))
    return Reading(PageKind.PRODUCT, tidied(_main_first(listings, url), url))


def read_markup_alone(body: bytes, url: str, hints: PageHints) -> Reading:
    """What JSON-LD, microdata and Open Graph say by themselves, for measuring what the other readers add."""
    document = Document(body, url)
    markup = read_markup(document, Headings(document).first, open_graph_currency(document) or hints.currency)
    if not markup.products and not markup.open_graph.priced:
        return Reading(PageKind.OTHER)
    return Reading(PageKind.PRODUCT, tidied(_main_first(settled(_markup_claims(markup), None), url), url))


def _markup_claims(markup: Markup) -> list[Claim]:
    return merge_markup([*markup.products, markup.open_graph])


def _has_price(claims: list[Claim]) -> bool:
    return any(claim.listing.price for claim in claims)


def _may_be_a_list(claims: list[Claim], markup: Markup, view: View) -> bool:
    """For the sake of search engines, some categories pose as one product, with a range of prices or a card's."""
    if markup.is_list or not _has_price(claims) or Doubt.RANGE in claims[0].listing.doubts:
        return True
    price = claims[0].listing.price
    if claims[0].listing.gtin or not any(agree(amount.price.amount, price) for amount in view.amounts):
        return False
    return len(view.cards) >= MANY_CARDS and not view.places_of(price)


def _priced(
    claims: list[Claim], view: View, hints: PageHints, document: Document, currency: str | None
) -> list[Listing]:
    if hints.price_selector and (selected := selected_price(document, hints.price_selector, currency)):
        return with_trusted(_main_first(settled(claims, None), document.url), selected, PriceSource.SELECTOR)
    if hints.trust_visible_prices and view.shown:
        doubts = tuple(doubt for doubt in view.shown.doubts if doubt not in _SETTLED_BY_TRUST)
        listings = _main_first(settled(claims, None), document.url)
        listings = with_trusted(listings, replace(view.shown, doubts=doubts), PriceSource.VISIBLE)
    elif _has_price(claims):
        listings = settled(claims, view, net_expected=hints.net_expected)
    else:
        listings = [claim.listing for claim in claims]
        sold_out = Availability.OUT_OF_STOCK in (listings[0].availability, view.controls.availability)
        if view.shown and (view.is_clear or not sold_out):
            listings[0] = priced(listings[0], view.shown)
            listings = listings if hints.net_expected else with_tax_doubt(listings, view)
    if hints.price_selector:
        return [replace(listing, doubts=(*listing.doubts, Doubt.SELECTOR_MISSED)) for listing in listings]
    return listings


def _completed(listings: list[Listing], document: Document, view: View, name: str) -> list[Listing]:
    """A lone listing takes from the visible page what no markup gave it."""
    if len(listings) > 1:
        return listings
    listing = listings[0]
    if listing.availability == Availability.UNKNOWN:
        listing = replace(listing, availability=view.controls.availability)
    # Some markup has a name where the SKU should be.
    want_sku = not listing.sku or listing.sku.count(" ") > 1
    if want_sku or not listing.gtin:
        sku, gtin = printed_codes(document, view, want_sku=want_sku)
        listing = replace(listing, sku=sku or listing.sku, gtin=listing.gtin or gtin)
    # Open Graph's title is the page's, and often has the shop's name in it.
    from_page = not listing.title or (view.heading and listing.title == document.meta.get("og:title"))
    return [replace(listing, title=name) if from_page else listing]


def _main_first(listings: list[Listing], url: str) -> list[Listing]:
    """The variant that the address asks for, or else the first that is new and has a price."""
    asked = {value for _, value in parse_qsl(urlsplit(url).query) if len(value) > 2}

    def rank(listing: Listing) -> tuple[bool, ...]:
        return asked.isdisjoint((listing.variant_id, listing.sku)), not listing.price, listing.condition.second_hand

    return sorted(listings, key=rank)

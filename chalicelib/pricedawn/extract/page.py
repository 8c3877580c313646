"""Page bytes in, listings out. `read_page` runs the readers in order: markup, state, then what a visitor sees."""

from urllib.parse import parse_qsl, urlsplit

from pricedawn.extract.app_state import app_state_product
from pricedawn.extract.form_variants import as_variants
from pricedawn.extract.kinds import (
    MANY_CARDS,
    announced_kind,
    asks_for_a_password,
    empty_kind,
    is_named_only_by_a_card,
    looks_like_a_list,
    looks_like_a_product,
)
from pricedawn.extract.markup.open_graph import open_graph_currency
from pricedawn.extract.markup.reader import Markup, read_markup
from pricedawn.extract.merge import Claim, merge_markup, merge_state
from pricedawn.extract.names import words_of
from pricedawn.extract.promotions import with_free_shipping_note, with_shown_promotions, without_promotions
from pricedawn.extract.settle import (
    settle_prices,
    settle_without_page,
    with_doubt,
    with_doubts_of_page,
    with_shown_price,
    with_trusted_price,
)
from pricedawn.extract.tax import StatedTax, stated_tax
from pricedawn.extract.tidy import tidied
from pricedawn.extract.visible.chosen_size import chosen_size
from pricedawn.extract.visible.heading import Heading, Headings
from pricedawn.extract.visible.labels import printed_brand, printed_codes
from pricedawn.extract.visible.promotions import shown_promotions
from pricedawn.extract.visible.selector import selected_price
from pricedawn.extract.visible.stock_notes import has_plain_note
from pricedawn.extract.visible.view import GLANCE, SEARCH, ProductView, best_view
from pricedawn.formats.html.described import Described, agree
from pricedawn.formats.html.document import Document
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Availability, Doubt, Listing, PriceSource
from pricedawn.model.reading import PageHints, PageKind, Reading
from pricedawn.model.variants import FormVariants
from pricedawn.platforms.page_readers import form_variants, platform_product
from pricedawn.text.bot_check import is_bot_check
from pricedawn.text.variants import variant_title

EXTRACTOR_VERSION = 14
"""Raised whenever the same bytes may give another answer."""

_DOUBTS_SETTLED_BY_TRUST = (Doubt.WEAK_VISIBLE, Doubt.SEVERAL_PRICES)


def read_page(body: bytes, url: str, hints: PageHints, content_type: str | None = None) -> Reading:
    """Read the offers on a page. The same arguments always give the same answer, and threads may call it at once."""
    if is_bot_check(body):
        return Reading(PageKind.BOT_CHECK)
    document = Document(body, url, content_type)
    if asks_for_a_password(document):
        return Reading(PageKind.OTHER)
    return _read_document(document, hints)


def _read_document(document: Document, hints: PageHints) -> Reading:
    headings = Headings(document)
    currency = open_graph_currency(document) or hints.currency

    # What the page tells search engines.
    markup = read_markup(document, headings.first, currency=currency, country=hints.country)
    name = next((product.title for product in markup.products if product.title), None)
    kind = announced_kind(document, headings.first)
    heading_names_the_product = bool(name) and words_of(name) == words_of(headings.first)
    if kind and not heading_names_the_product:
        return Reading(kind)
    claims = _markup_claims(markup)
    currency = next((claim.listing.currency for claim in claims if claim.listing.currency), currency)
    name_headings = headings.repeating(name)
    name = name or _name_on_page(document, name_headings, markup)

    # What it leaves for its own scripts.
    state = platform_product(document, currency)
    if state and not state.listings:
        return Reading(PageKind.CATEGORY)
    if not state and not markup.is_list and not _has_price(claims):
        state = app_state_product(document, name, currency)
    if state:
        claims = merge_state(claims, state, name)

    # What it shows a visitor.
    reach = GLANCE if _has_price(claims) and not hints.trust_visible_prices else SEARCH
    view = best_view(document, name_headings, currency=currency, reach=reach)
    is_described = bool(state or markup.products or markup.open_graph.priced)
    shows_a_list = not state and _may_be_a_list(claims, markup, view) and looks_like_a_list(view)
    # On some product pages, only the recommended products have markup.
    declares_a_list = markup.is_list and not is_described and not (view.is_clear and view.controls.can_buy)
    if shows_a_list or declares_a_list:
        return Reading(PageKind.CATEGORY)
    if not state and is_named_only_by_a_card(document, view, name=name, main_heading=headings.first):
        return Reading(PageKind.CATEGORY)

    tax = stated_tax([*markup.products, markup.open_graph], state, hints, document)
    promotions = shown_promotions(view)
    claims, plain_view = without_promotions(claims, view, promotions)
    listings = _priced_listings(claims, plain_view, document=document, hints=hints, currency=currency, tax=tax)
    listings = with_shown_promotions(listings, view, promotions)
    listings = with_free_shipping_note(listings, view)
    listings = _with_country_doubt(listings, markup, state=state, country=hints.country)
    is_selected = listings[0].price_source == PriceSource.SELECTOR
    if not is_described and not is_selected and not looks_like_a_product(document, view, is_article=markup.is_article):
        return Reading(empty_kind(document, view))
    if len(listings) == 1:
        listing = _with_stock_shown(listings[0], view, document=document, state=state)
        listings = [_completed_from_view(listing, view, document=document, name=name)]
    if not is_described and not listings[0].price and not listings[0].identifiable:
        return Reading(empty_kind(document, view))
    return _product_reading(listings, document)


def _product_reading(listings: list[Listing], document: Document) -> Reading:
    """Tidy the listings. Where there is only one, the product's form may tell of more."""
    variants = FormVariants()
    if len(listings) == 1:
        variants = form_variants(document, listings[0].currency)
    if variants.is_no_such_variant:
        return Reading(PageKind.NOT_FOUND)
    if variants.priced:
        listings = as_variants(listings[0], variants.priced)
    return Reading(
        PageKind.PRODUCT,
        tidied(_main_first(listings, document.url), document.url),
        unseen_variants=variants.unseen,
        variant_queries=variants.queries,
    )


def read_markup_alone(body: bytes, url: str, hints: PageHints) -> Reading:
    """Read only JSON-LD, microdata and Open Graph, for measuring what the other readers add."""
    document = Document(body, url)
    currency = open_graph_currency(document) or hints.currency
    markup = read_markup(document, Headings(document).first, currency=currency, country=hints.country)
    if not markup.products and not markup.open_graph.priced:
        return Reading(PageKind.OTHER)
    listings = settle_without_page(_markup_claims(markup))
    return Reading(PageKind.PRODUCT, tidied(_main_first(listings, url), url))


def _name_on_page(document: Document, headings: list[Heading], markup: Markup) -> str:
    """Return the name of a product that schema.org's markup does not name."""
    if headings:
        return headings[0].text
    return markup.open_graph.title or document.title


def _markup_claims(markup: Markup) -> list[Claim]:
    return merge_markup([*markup.products, markup.open_graph])


def _has_price(claims: list[Claim]) -> bool:
    return any(claim.listing.price for claim in claims)


def _with_country_doubt(
    listings: list[Listing], markup: Markup, *, state: Described | None, country: str | None
) -> list[Listing]:
    """Doubt every price if the platform, or each offer in the markup, says that it is for another country."""
    if country and state and state.country:
        is_abroad = state.country != country
    else:
        priced = [listing for product in markup.products for listing in product.listings if listing.price]
        is_abroad = bool(priced) and all(Doubt.OTHER_COUNTRY in listing.doubts for listing in priced)
    if is_abroad:
        return with_doubt(listings, Doubt.OTHER_COUNTRY)
    return listings


def _with_stock_shown(listing: Listing, view: ProductView, *, document: Document, state: Described | None) -> Listing:
    """Believe a plain "sold out" on the page over markup, where many themes always write "in stock"."""
    platform_knows = state is not None and state.listings[0].availability != Availability.UNKNOWN
    if listing.availability != Availability.IN_STOCK or platform_knows:
        return listing
    if not has_plain_note(view.screen) or not view.controls.plainly_sold_out:
        return listing
    # A working buy button may lie beyond a glance.
    whole_view = ProductView.around(document, view.heading, currency=listing.currency, reach=SEARCH)
    if not whole_view.controls.plainly_sold_out:
        return listing
    return replace(listing, availability=Availability.OUT_OF_STOCK)


def _may_be_a_list(claims: list[Claim], markup: Markup, view: ProductView) -> bool:
    """Whether the markup leaves room for this to be a category page.

    For the sake of search engines, some categories pose as one product, with a range of prices or one card's price.
    """
    main = claims[0].listing
    if markup.is_list or not _has_price(claims) or Doubt.RANGE in main.doubts:
        return True
    if main.gtin or not any(agree(amount.price.amount, main.price) for amount in view.amounts):
        return False
    return len(view.cards) >= MANY_CARDS and not view.places_of(main.price)


def _priced_listings(
    claims: list[Claim],
    view: ProductView,
    *,
    document: Document,
    hints: PageHints,
    currency: str | None,
    tax: StatedTax,
) -> list[Listing]:
    """Give the listings their final prices: by the site's settings if they say how, or else by all the sources."""
    if hints.price_selector:
        selected = selected_price(document, hints.price_selector, currency)
        if selected:
            listings = _main_first(settle_without_page(claims), document.url)
            return with_trusted_price(listings, selected, PriceSource.SELECTOR)
    if hints.trust_visible_prices and view.shown:
        doubts = tuple(doubt for doubt in view.shown.doubts if doubt not in _DOUBTS_SETTLED_BY_TRUST)
        listings = _main_first(settle_without_page(claims), document.url)
        listings = with_trusted_price(listings, replace(view.shown, doubts=doubts), PriceSource.VISIBLE)
    elif _has_price(claims):
        listings = settle_prices(claims, view, tax)
    else:
        listings = _priced_from_view([claim.listing for claim in claims], view, tax)
    if hints.price_selector:
        return [replace(listing, doubts=(*listing.doubts, Doubt.SELECTOR_MISSED)) for listing in listings]
    return listings


def _priced_from_view(listings: list[Listing], view: ProductView, tax: StatedTax) -> list[Listing]:
    """Give the first listing the visible price. A sold-out page often has none, so there it must be a clear one."""
    is_sold_out = Availability.OUT_OF_STOCK in (listings[0].availability, view.controls.availability)
    if not view.shown or (is_sold_out and not view.is_clear):
        return listings
    listings = [with_shown_price(listings[0], view.shown), *listings[1:]]
    return with_doubts_of_page(listings, view, tax)


def _completed_from_view(listing: Listing, view: ProductView, *, document: Document, name: str) -> Listing:
    """Give a page's only listing the stock, codes, brand and title that the page shows and the markup left out."""
    if listing.availability == Availability.UNKNOWN:
        listing = replace(listing, availability=view.controls.availability)
    # Some markup has a name where the SKU should be.
    want_sku = not listing.sku or listing.sku.count(" ") > 1
    if want_sku or not listing.gtin:
        sku, gtin = printed_codes(document, view, want_sku=want_sku)
        listing = replace(listing, sku=sku or listing.sku, gtin=listing.gtin or gtin)
    if not listing.brand:
        listing = replace(listing, brand=printed_brand(view))
    # Open Graph's title is the page's, and often has the shop's name in it.
    if not listing.title or (view.heading and listing.title == document.meta.get("og:title")):
        listing = replace(listing, title=name)
    if listing.title and not listing.gtin and Doubt.RANGE not in listing.doubts:
        listing = replace(listing, title=variant_title(listing.title, chosen_size(view, listing.title)))
    return listing


def _main_first(listings: list[Listing], url: str) -> list[Listing]:
    """Put first the variant that the address asks for, or else the first that has a price and is new."""
    query_values = {value for _, value in parse_qsl(urlsplit(url).query) if len(value) > 2}

    def rank(listing: Listing) -> tuple[bool, ...]:
        is_asked_for = listing.variant_id in query_values or listing.sku in query_values
        return not is_asked_for, not listing.price, listing.condition.second_hand

    return sorted(listings, key=rank)

"""Take rivals' URLs from an editor, singly or from a spreadsheet, and remove them again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pricedawn.discover.choice import is_action
from pricedawn.formats.table.reading import read_table, without_note
from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.formats.table.vocabulary import column_names, fold, is_blank
from pricedawn.jobs.catalog.product_finder import ProductFinder
from pricedawn.jobs.context import Context
from pricedawn.jobs.review.decisions import undo
from pricedawn.jobs.review.pasted_matches import link_pasted
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.address import Scope, origin_of
from pricedawn.model.page import GivenPage, page_key
from pricedawn.model.pasted import PastedUrl, Refusal
from pricedawn.model.product import Product
from pricedawn.store.tables.matches import DECISIONS, pair_key
from pricedawn.store.tables.pages import GIVEN_PAGES
from pricedawn.store.tables.web import PASTED_URLS
from pricedawn.text.urls import clean_url

MAX_URLS = 5000
"""In one spreadsheet."""

_LINKED_AT_ONCE = 20  # more would keep the editor waiting, and the next report links them anyway
_TRACKING = re.compile(r"(utm_\w+|gclid|gbraid|wbraid|gad_\w+|fbclid|msclkid|srsltid|_pos|_sid|_ss|_psq)=", re.I)
_ADDRESS = re.compile(r"(https?://|([\w-]+\.)+\w+(:\d+)?/)\S+", re.IGNORECASE)
_PRODUCT_FIELDS = ("sku", "gtin", "title")


@dataclass(frozen=True)
class Paste:
    product: str
    url: str
    row: int | None = None


@dataclass(frozen=True)
class RefusedPaste:
    why: Refusal
    text: str = ""
    row: int | None = None


@dataclass(frozen=True)
class PasteOutcome:
    taken: int
    refused: list[RefusedPaste]


def paste_urls(context: Context, products: Sequence[Product], pastes: Iterable[Paste]) -> PasteOutcome:
    """A bad one costs no other. Nothing is fetched here: the crawl reads the pages, under its manners."""
    finder, sites, store = ProductFinder(products), load_sites(context), context.store
    checked = [_checked(context, finder, sites, paste) for paste in pastes]
    taken = {PASTED_URLS.key(item): item for item in checked if isinstance(item, PastedUrl)}
    for site in sites:
        ours = {sort: item for (key, sort), item in taken.items() if key == site.key}
        known = store.get_many(PASTED_URLS, site.key, ours)  # last week's sheet again must not overrule a review
        fresh = [item for sort, item in ours.items() if sort not in known]
        store.put(GIVEN_PAGES, [GivenPage(site.key, item.url) for item in fresh])
        store.put(PASTED_URLS, fresh)
        if len(taken) <= _LINKED_AT_ONCE:
            link_pasted(context, site, fresh, finder.by_sku)
    return PasteOutcome(len(taken), [item for item in checked if isinstance(item, RefusedPaste)])


def paste_sheet(context: Context, products: Sequence[Product], file_name: str, content: bytes) -> PasteOutcome:
    """A column that names our product, and any number of columns of URLs. Raises UserError if it is no table."""
    names = [name for field in (*_PRODUCT_FIELDS, "url") for name in column_names()[field]]
    table = read_table(content, file_name, names)
    pastes = list(_pastes_in(table))
    if not pastes or len(pastes) > MAX_URLS:
        return PasteOutcome(0, [RefusedPaste(Refusal.TOO_MANY if pastes else Refusal.NO_COLUMNS)])
    outcome = paste_urls(context, products, pastes)
    broken = [RefusedPaste(Refusal.BROKEN_ROW, row=problem.row) for problem in table.problems if problem.row]
    return PasteOutcome(outcome.taken, sorted([*outcome.refused, *broken], key=lambda refused: refused.row or 0))


def remove_url(context: Context, site_key: str, url: str, sku: str) -> None:
    """Stop reading the page for this product, and take back the match that it made."""
    store, site = context.store, next((site for site in load_sites(context) if site.key == site_key), None)
    if not site or not (address := clean_url(url)):
        return
    page = page_key(address)
    if not (pasted := store.get(PASTED_URLS, site.key, pair_key(page, sku))):
        return
    others = [item for item in store.query(PASTED_URLS, site.key) if item != pasted]
    shared = {offer_id for item in others if item.sku == sku for offer_id in item.linked}
    keys = [pair_key(offer_id, sku) for offer_id in {*pasted.linked, *pasted.candidates} - shared]
    for decision in store.get_many(DECISIONS, site.key, keys).values():
        if decision.same and decision.decided_at >= pasted.pasted_at:
            undo(context, site, decision.offer_id, sku)
    if all(page_key(item.url) != page for item in others):
        store.delete(GIVEN_PAGES, site.key, [page])
    store.delete(PASTED_URLS, site.key, [pair_key(page, sku)])


def _checked(context: Context, finder: ProductFinder, sites: list[Site], paste: Paste) -> PastedUrl | RefusedPaste:
    if not (product := finder.find(paste.product)):
        return RefusedPaste(Refusal.NO_PRODUCT, paste.product, paste.row)
    if not (url := _page_address(paste.url)):
        return RefusedPaste(Refusal.NO_ADDRESS, paste.url, paste.row)
    holders = (site for site in sites if site.scope.holds(url))
    if not (site := max(holders, key=lambda site: len(site.scope.prefix), default=None)):
        return RefusedPaste(Refusal.OTHER_SITE, url, paste.row)
    if Scope.of(url) == site.scope and "?" not in url:
        return RefusedPaste(Refusal.HOME_PAGE, url, paste.row)
    if is_action(url):
        return RefusedPaste(Refusal.ACTION, url, paste.row)
    url = _where_it_answers(url, paste.url, origin_of(site.settings.url))
    return PastedUrl(site=site.key, url=url, sku=product.sku, pasted_at=context.clock.now())


def _where_it_answers(url: str, typed: str, origin: str) -> str:
    """An address typed with no scheme, or an old plain one, may name a door that the shop has closed."""
    scheme = typed.strip().lower().partition("://")[0]
    if scheme == "https" or scheme == origin.partition("://")[0]:
        return url
    return f"{origin}/{url.partition('://')[2].partition('/')[2]}"


def _page_address(text: str) -> str | None:
    """Without the marks of an advertisement, which our nightly visit would count as a click on it."""
    text = text.strip()
    if not _ADDRESS.fullmatch(text) or not (url := clean_url(text if "://" in text[:8] else f"https://{text}")):
        return None
    page, _, query = url.partition("?")
    kept = "&".join(part for part in query.split("&") if not _TRACKING.match(part))
    return f"{page}?{kept}" if kept else page


def _pastes_in(table: FileTable) -> Iterator[Paste]:
    headless = any(map(_ADDRESS.fullmatch, table.header))
    rows = (Row(table.rows[0].number - 1 if table.rows else 1, table.header), *table.rows) if headless else table.rows
    places = range(len(table.header))
    of_urls = [place for place in places if any(_ADDRESS.fullmatch(row.cells[place]) for row in rows)]
    others = [place for place in places if place not in of_urls and any(row.cells[place] for row in rows)]
    headed = {fold(without_note(table.header[place])): place for place in reversed(others)}
    named = (headed.get(fold(name)) for field in _PRODUCT_FIELDS for name in column_names()[field])
    if (of_product := next((place for place in (*named, *others) if place is not None), None)) is None:
        return
    for row in rows:
        cells = (row.cells[place] for place in of_urls)
        yield from (Paste(row.cells[of_product], cell, row.number) for cell in cells if not is_blank(cell))

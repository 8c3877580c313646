"""Take rivals' URLs from an editor, singly or from a spreadsheet, and remove them again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from urllib.parse import urlsplit

from pricedawn.formats.table.reading import read_table
from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.formats.table.vocabulary import column_names, is_blank, phrase_key, without_note
from pricedawn.jobs.catalog.product_finder import ProductFinder
from pricedawn.jobs.context import Context
from pricedawn.jobs.review.decisions import undo
from pricedawn.jobs.review.paste_warnings import PasteWarning, warnings_about
from pricedawn.jobs.review.pasted_matches import link_pasted
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.address import Scope, is_web_address, origin_of
from pricedawn.model.page import GivenPage, page_key
from pricedawn.model.pasted import PastedUrl, Refusal, RemovedUrl
from pricedawn.model.product import Product
from pricedawn.store.tables.matches import DECISIONS, pair_key
from pricedawn.store.tables.pages import GIVEN_PAGES
from pricedawn.store.tables.web import PASTED_URLS, REMOVED_URLS
from pricedawn.text.address_marks import without_marks
from pricedawn.text.cart_addresses import is_cart_address
from pricedawn.text.urls import clean_url

MAX_URLS = 5000
"""The most that one spreadsheet may hold."""

_LINKED_AT_ONCE = 20  # more would keep the editor waiting, and the next report links them anyway
_ADDRESS = re.compile(r"(https?://|([\w-]+\.)+\w+(:\d+)?/)\S+", re.IGNORECASE)
_PRODUCT_FIELDS = ("sku", "gtin", "title")


@dataclass(frozen=True)
class Paste:
    """A URL and its product, as the editor wrote them."""

    product: str  # a SKU, a barcode or a title
    url: str
    row: int | None = None


@dataclass(frozen=True)
class RefusedPaste:
    why: Refusal
    text: str = ""
    row: int | None = None


@dataclass(frozen=True)
class PasteOutcome:
    taken: int  # the new ones
    refused: list[RefusedPaste]
    known: int = 0  # those that had been pasted before, which changed nothing
    warnings: list[PasteWarning] = field(default_factory=list)


def paste_urls(context: Context, products: Sequence[Product], pastes: Iterable[Paste]) -> PasteOutcome:
    """Store the good URLs, and say why the others are refused.

    Nothing is fetched here: the crawl reads the pages, under its manners.
    """
    store = context.store
    finder = ProductFinder(products)
    sites = load_sites(context)
    taken = {}
    refused = []
    for paste in pastes:
        checked = _check_paste(paste, finder=finder, sites=sites, now=context.clock.now())
        if isinstance(checked, RefusedPaste):
            refused.append(checked)
        else:
            taken[PASTED_URLS.key(checked)] = checked
    added = 0
    warnings: list[PasteWarning] = []
    for site in sites:
        of_site = {key: pasted for (site_key, key), pasted in taken.items() if site_key == site.key}
        known = store.get_many(PASTED_URLS, site.key, of_site)  # last week's sheet again must not overrule a review
        new = [pasted for key, pasted in of_site.items() if key not in known]
        store.put(GIVEN_PAGES, [GivenPage(site.key, pasted.url) for pasted in new])
        store.put(PASTED_URLS, new)
        store.delete(REMOVED_URLS, site.key, of_site)
        if len(taken) <= _LINKED_AT_ONCE:
            link_pasted(context, site, new, products=finder.by_sku)
        added += len(new)
        as_linked = store.get_many(PASTED_URLS, site.key, of_site)
        warnings += warnings_about(context, site, list(as_linked.values()))
    return PasteOutcome(taken=added, refused=refused, known=len(taken) - added, warnings=warnings)


def paste_sheet(context: Context, products: Sequence[Product], file_name: str, content: bytes) -> PasteOutcome:
    """Take a table with a column that names our product, and any number of columns of URLs.

    Raises UserError if the file is no table.
    """
    headers = [name for kind in (*_PRODUCT_FIELDS, "url") for name in column_names()[kind]]
    table = read_table(content, file_name, headers, links=True)
    pastes = list(_pastes_in(table))
    if not pastes:
        return PasteOutcome(0, [RefusedPaste(Refusal.NO_COLUMNS)])
    if len(pastes) > MAX_URLS:
        return PasteOutcome(0, [RefusedPaste(Refusal.TOO_MANY)])
    outcome = paste_urls(context, products, pastes)
    broken_rows = [RefusedPaste(Refusal.BROKEN_ROW, row=problem.row) for problem in table.problems if problem.row]
    refused = sorted([*outcome.refused, *broken_rows], key=lambda paste: paste.row or 0)
    return replace(outcome, refused=refused)


def remove_url(context: Context, site_key: str, url: str, sku: str) -> None:
    """Stop reading the page for this product, and take back the match that it made. `restore_url` undoes it."""
    store = context.store
    sites = {site.key: site for site in load_sites(context)}
    site = sites.get(site_key)
    address = clean_url(url)
    if not site or not address:
        return
    page = page_key(address)
    if not store.get(PASTED_URLS, site.key, pair_key(page, sku)):  # an old one may have been stored with its marks
        page = page_key(without_marks(address))
    pasted = store.get(PASTED_URLS, site.key, pair_key(page, sku))
    if not pasted:
        return
    others = [other for other in store.query(PASTED_URLS, site.key) if other != pasted]
    linked_by_others = {offer_id for other in others if other.sku == sku for offer_id in other.linked}
    offer_ids = {*pasted.linked, *pasted.candidates} - linked_by_others
    decisions = store.get_many(DECISIONS, site.key, [pair_key(offer_id, sku) for offer_id in offer_ids])
    confirmed = {
        decision.offer_id: decision.offer_gtin
        for decision in decisions.values()
        if decision.same and decision.decided_at >= pasted.pasted_at
    }
    store.put(REMOVED_URLS, [RemovedUrl(pasted=pasted, removed_at=context.clock.now(), confirmed=confirmed)])
    for offer_id in confirmed:
        undo(context, site, offer_id, sku)
    if all(page_key(other.url) != page for other in others):
        store.delete(GIVEN_PAGES, site.key, [page])
    store.delete(PASTED_URLS, site.key, [pair_key(page, sku)])


def _check_paste(paste: Paste, *, finder: ProductFinder, sites: list[Site], now: datetime) -> PastedUrl | RefusedPaste:
    """Find a paste's product and site, or say why it is refused."""
    product = finder.find(paste.product)
    if not product:
        return RefusedPaste(Refusal.NO_PRODUCT, paste.product, paste.row)
    url = _address_without_tracking(paste.url)
    if not url:
        return RefusedPaste(Refusal.NO_ADDRESS, paste.url, paste.row)
    sites_that_hold_it = [site for site in sites if site.scope.holds(url)]
    if not sites_that_hold_it:
        return RefusedPaste(Refusal.OTHER_SITE, url, paste.row)
    site = max(sites_that_hold_it, key=lambda site: len(site.scope.prefix))
    if Scope.of(url) == site.scope and "?" not in url:
        return RefusedPaste(Refusal.HOME_PAGE, url, paste.row)
    if is_cart_address(url):
        return RefusedPaste(Refusal.ACTION, url, paste.row)
    url = _on_working_origin(url, typed=paste.url, origin=origin_of(site.settings.url))
    return PastedUrl(site=site.key, url=url, sku=product.sku, pasted_at=now)


def _on_working_origin(url: str, *, typed: str, origin: str) -> str:
    """Move an address to the site's own origin if it was typed with no scheme, or with an outdated `http`."""
    typed_scheme, _, _ = typed.strip().lower().partition("://")
    if typed_scheme in ("https", urlsplit(origin).scheme):
        return url
    _, _, host_and_path = url.partition("://")
    _, _, path = host_and_path.partition("/")
    return f"{origin}/{path}"


def _address_without_tracking(text: str) -> str | None:
    """Read an address, and drop an advertisement's marks, by which our nightly visit would count as a click."""
    text = text.strip()
    if not _ADDRESS.fullmatch(text):
        return None
    if not is_web_address(text):
        text = f"https://{text}"
    url = clean_url(text)
    if not url:
        return None
    return without_marks(url)


def _pastes_in(table: FileTable) -> Iterator[Paste]:
    """Yield each cell of the columns that hold URLs, with the product of its row."""
    rows = list(table.rows)
    if any(_ADDRESS.fullmatch(cell) for cell in table.header):  # there is no header: that is the first row
        number = rows[0].number - 1 if rows else 1
        rows.insert(0, Row(number, table.header))
    url_columns = []
    other_columns = []
    for column in range(len(table.header)):
        if any(_ADDRESS.fullmatch(row.cells[column]) for row in rows):
            url_columns.append(column)
        elif any(row.cells[column] for row in rows):
            other_columns.append(column)
    if not other_columns:
        return
    product_column = _product_column(table, other_columns)
    for row in rows:
        for column in url_columns:
            if not is_blank(row.cells[column]):
                yield Paste(row.cells[product_column], row.cells[column], row.number)


def _product_column(table: FileTable, columns: Sequence[int]) -> int:
    """Choose the column headed as a SKU, else as a barcode, else as a title, else the first."""
    by_header: dict[str, int] = {}
    for column in columns:
        by_header.setdefault(phrase_key(without_note(table.header[column])), column)
    for kind in _PRODUCT_FIELDS:
        for name in column_names()[kind]:
            if phrase_key(name) in by_header:
                return by_header[phrase_key(name)]
    return columns[0]

"""Pages that hold no offer."""

import re
from urllib.parse import parse_qs, urlsplit

from pricedawn.extract.visible.elements import Mark
from pricedawn.extract.visible.labels import code_in_address
from pricedawn.extract.visible.roles import AmountRole
from pricedawn.extract.visible.view import View
from pricedawn.extract.words import Cue, cues_in
from pricedawn.formats.html.document import Document
from pricedawn.model.offer import Availability
from pricedawn.model.reading import PageKind

_BARE_404 = re.compile(r"(?:404|not found|no encontrad[oa])\W*(?:$|[-|–—:])", re.IGNORECASE)
_SEARCH_PATH = re.compile(r"/(?:search|buscar?|busqueda|catalogsearch|recherche|suche)(?:/|$)")
_ARTICLE_PATH = re.compile(r"/(?:blogs?|news|noticias|cart|checkout|policies)(?:/|$)")
MANY_CARDS = 3
_FEW_LINES = 8


def announced_kind(document: Document, heading: str) -> PageKind | None:
    """What the title, the heading or the address says, if it says that this is no product."""
    for text in (document.title[:150], heading[:150]):
        cues = cues_in(text)
        if Cue.NOT_FOUND in cues or _BARE_404.match(text):
            return PageKind.NOT_FOUND
        if Cue.SEARCH in cues_in(text, leading=True):
            return PageKind.CATEGORY
    address = urlsplit(document.url)
    if _SEARCH_PATH.search(address.path) and (address.query or address.path.count("/") < 3):
        return PageKind.CATEGORY
    return PageKind.CATEGORY if address.path == "/" and "s" in parse_qs(address.query) else None


def looks_like_a_list(view: View) -> bool:
    """A control for sorting, or several cards, with no price of the page's own before them."""
    top, controls = view.screen.top or 0, view.controls
    if view.shown:
        own = view.current[0].line
        if any(top < line < own for line in controls.sort_lines):
            return True
        if view.is_clear or controls.can_buy:
            return False
    if any(line < min(controls.buy_lines, default=controls.end) for line in controls.sort_lines):
        return True
    pairs = zip(view.amounts, view.roles, strict=True)
    cards = [amount for amount, role in pairs if _is_listed(role) and amount.line < controls.end]
    return len(cards) >= MANY_CARDS and not view.shown and controls.availability != Availability.OUT_OF_STOCK


def _is_listed(role: AmountRole) -> bool:
    return role.in_card and not role.far & Mark.ELSEWHERE.value


def looks_like_a_product(document: Document, view: View) -> bool:
    """For a page with no markup: something on it is for sale, or was."""
    path = urlsplit(document.url).path
    if _ARTICLE_PATH.search(path) or (path == "/" and "?" not in document.url):
        return False
    for_sale = view.controls.can_buy or view.controls.availability != Availability.UNKNOWN
    if not for_sale and document.meta.get("og:type") == "article":
        return False
    if view.heading is None:
        return for_sale and view.shown is not None
    if for_sale or view.is_clear or view.has_labelled_price or "product" in document.meta.get("og:type", ""):
        return True
    if view.shown is None:
        return False
    follows_heading = view.heading.is_main and 0 < view.current[0].line - (view.screen.top or 0) <= 3
    return follows_heading or code_in_address(document) is not None


def empty_kind(document: Document, view: View) -> PageKind:
    is_shell = len(view.screen.lines) < _FEW_LINES and view.heading is None and document.loads(b"<script")
    return PageKind.NEEDS_JAVASCRIPT if is_shell else PageKind.OTHER

"""What kind of page it is, when it may hold no offer: a category, a search, an error or an empty shell."""

import re
from urllib.parse import parse_qs, urlsplit

from stringzilla import find

from pricedawn.extract.names import words_of
from pricedawn.extract.visible.cards import is_link_away
from pricedawn.extract.visible.elements import Mark
from pricedawn.extract.visible.labels import code_in_address
from pricedawn.extract.visible.view import ProductView
from pricedawn.extract.words import Cue, cues_in
from pricedawn.formats.html.document import Document
from pricedawn.model.offer import Availability
from pricedawn.model.reading import PageKind

MANY_CARDS = 3
_FEW_LINES = 8
_LEVELS_FROM_NAME_TO_LINK = 4
_RIGHT_AFTER_HEADING = 3  # lines
_BARE_404 = re.compile(r"(?:404|not found|no encontrad[oa])\W*(?:$|[-|–—:])", re.IGNORECASE)
_SEARCH_PATH = re.compile(r"/(?:search|buscar?|busqueda|catalogsearch|recherche|suche)(?:/|$)")
_NO_PRODUCT_PATH = re.compile(
    r"/(?:blogs?|news|noticias|cart|checkout|policies|product-category|categoria-produc?to)(?:/|$)"
    r"|/(?:collections|categor(?:y|ia|ias|ies)|tag)/[^/]+/?$"
    r"|^/20\d\d/\d\d/"  # a post, by its date
)
_HOME_PATH = re.compile(r"/?(?:[a-z]{2}(?:[-_][a-zA-Z]{2})?(?:/|$))?(?:index\.(?:php|html?)|home/?|inicio/?)?")
_NO_PRODUCT_ROUTE = re.compile(r"common/|information/|cms/|product/(?:category|manufacturer|special|search)")
_PASSWORD_FORM_MARKS = (b"action=postpass", b'"post-password-form')
_HOME_PARAMETERS = ("lang", "language", "currency")


def announced_kind(document: Document, heading: str) -> PageKind | None:
    """Return the page's kind if its title, heading or address says that it is no product."""
    for text in (document.title[:150], heading[:150]):
        if Cue.NOT_FOUND in cues_in(text) or _BARE_404.match(text):
            return PageKind.NOT_FOUND
        if Cue.SEARCH in cues_in(text, leading=True):
            return PageKind.CATEGORY
    address = urlsplit(document.url)
    if _SEARCH_PATH.search(address.path) and (address.query or address.path.count("/") < 3):
        return PageKind.CATEGORY
    if address.path == "/" and "s" in parse_qs(address.query):  # WordPress's search
        return PageKind.CATEGORY
    return None


def asks_for_a_password(document: Document) -> bool:
    """Whether WordPress shows its password form in place of the product. Any price on the page is then another's."""
    return any(find(document.html, mark) >= 0 for mark in _PASSWORD_FORM_MARKS)


def is_named_only_by_a_card(document: Document, view: ProductView, *, name: str, main_heading: str) -> bool:
    """Whether the product's name is a link to another page, while this page's title and `h1` are about something else.

    So it is on a category with one product, whose markup may look just like that of the product's own page.
    """
    name_words = words_of(name)
    shared_words = name_words & words_of(f"{document.title} {main_heading}")
    if not main_heading or 2 * len(shared_words) > len(name_words):
        return False
    screen = view.screen
    top = screen.top or 0
    named_lines = (line for line in range(top, len(screen.lines)) if words_of(screen.lines[line]) == name_words)
    name_line = next(named_lines, None)
    if name_line is None:
        return False
    has_price_of_its_own = any(top <= candidate.line < name_line for candidate in view.current)
    around_name = screen.element(name_line).lineage(_LEVELS_FROM_NAME_TO_LINK)
    return not has_price_of_its_own and any(is_link_away(element, document.url) for element in around_name)


def looks_like_a_list(view: ProductView) -> bool:
    """Whether the page has a control for sorting, or several cards, with no price of its own before them."""
    controls = view.controls
    if view.shown:
        heading_line = view.screen.top or 0
        price_line = view.current[0].line
        if any(heading_line < line < price_line for line in controls.sort_lines):
            return True
        if view.is_clear or controls.can_buy:
            return False
    first_buy_line = min(controls.buy_lines, default=controls.end)
    if any(line < first_buy_line for line in controls.sort_lines):
        return True
    if view.shown or controls.availability == Availability.OUT_OF_STOCK:
        return False
    return _count_listed_prices(view) >= MANY_CARDS


def _count_listed_prices(view: ProductView) -> int:
    """Count the amounts in cards, leaving out those of menus and recommendations."""
    count = 0
    for amount, role in zip(view.amounts, view.roles, strict=True):
        if role.in_card and not role.outer_marks & Mark.ELSEWHERE.value and amount.line < view.controls.end:
            count += 1
    return count


def looks_like_a_product(document: Document, view: ProductView, *, is_article: bool) -> bool:
    """Whether something is for sale, or was, on a page with no markup."""
    if _is_address_of_no_product(document.url):
        return False
    is_for_sale = view.controls.can_buy or view.controls.availability != Availability.UNKNOWN
    stated_type = document.meta.get("og:type", "")
    if not is_for_sale and (is_article or stated_type == "article"):
        return False
    if view.heading is None:
        return is_for_sale and view.shown is not None
    if is_for_sale or view.is_clear or view.has_labelled_price or "product" in stated_type:
        return True
    if view.shown is None:
        return False
    lines_after_heading = view.current[0].line - (view.screen.top or 0)
    if view.heading.is_main and 0 < lines_after_heading <= _RIGHT_AFTER_HEADING:
        return True
    return code_in_address(document) is not None


def _is_address_of_no_product(url: str) -> bool:
    """Whether the address is that of a home page, a category or a post."""
    address = urlsplit(url)
    query = parse_qs(address.query)
    if any(_NO_PRODUCT_ROUTE.match(route) for route in query.get("route", ())):  # OpenCart's
        return True
    if _HOME_PATH.fullmatch(address.path) and all(name in _HOME_PARAMETERS for name in query):
        return True
    return bool(_NO_PRODUCT_PATH.search(address.path))


def empty_kind(document: Document, view: ProductView) -> PageKind:
    """Tell a shell that only JavaScript fills from any other page with no offer."""
    if len(view.screen.lines) < _FEW_LINES and view.heading is None and document.loads(b"<script"):
        return PageKind.NEEDS_JAVASCRIPT
    return PageKind.OTHER

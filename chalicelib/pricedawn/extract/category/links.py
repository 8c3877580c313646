"""Where a page leads: to its next page, and through its menus to categories."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from selectolax.lexbor import LexborNode

from pricedawn.extract.category.addresses import Addresses, product_key
from pricedawn.extract.words import Cue, is_only
from pricedawn.formats.html.document import Document

MAX_MENU_LINKS = 500
_MENU_LINKS = (
    ":is(nav, header, aside, [role=navigation], [class*=menu i], [id*=menu i], [class*=nav i], [class*=categor i]) a"
)
# A script sends these as a form's choice of currency or language: `<a href="EUR">` is no address.
_SWITCHES = "form:is([id*=currenc i], [id*=language i]) a"
_LINK_TAG = re.compile(rb"<link\s([^<>]{0,2000}?next[^<>]{0,2000}+)>", re.IGNORECASE)
_PAGE_NUMBER = re.compile(
    r"(?<=[?&])(?:page|p|pg|paged|pag|pagina|seite|page_?n(?:o|um|umber)|current_?page|product-page)=(\d{1,5})(?:&|$)"
    r"|/(?:page|pagina|seite)[/-]?(\d{1,5})(?=[/?.]|$)",
    re.IGNORECASE,
)
_NEXT_CLASS = re.compile(r"(?<![a-z])next(?![a-z])", re.IGNORECASE)
_ARROWS = (">", "›", "»", "→", ">>")
# A shop without friendly addresses names a category in these. Any other parameter is a filter or an order.
_CATEGORY_PARAMETER = re.compile(
    r"route|controller|main_page|language|lang|id_lang|c?path|c|cid|id|(?:id_?|product_)?cat(?:egory|egoria)?(?:_?id)?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    url: str
    node: LexborNode
    in_menu: bool


def links_in(body: LexborNode, addresses: Addresses) -> list[Link]:
    """List the links to other pages of the shop."""
    in_menus = {node.mem_id for node in body.css(_MENU_LINKS)}
    switches = {node.mem_id for node in body.css(_SWITCHES)}
    links = []
    for node in body.css("a[href]"):
        url = addresses.whole(node.attrs.get("href"))
        if url and node.mem_id not in switches:
            links.append(Link(url=url, node=node, in_menu=node.mem_id in in_menus))
    return links


def next_page(document: Document, links: list[Link], addresses: Addresses) -> str | None:
    """Return the link that is called the next, or else the one to this address with the next number."""
    for tag in _LINK_TAG.findall(document.html)[:20]:
        attributes = document.attributes(tag)
        url = addresses.whole(attributes.get("href"))
        if url and "next" in attributes.get("rel", "").lower().split():
            return url
    for link in links:
        if "next" in (link.node.attrs.get("rel") or "").lower().split():
            return link.url
    address, number = _without_page_number(addresses.page)
    numbered = []
    for link in links:
        its_address, its_number = _without_page_number(link.url)
        is_this_list = urlsplit(its_address).path.rstrip("/") == urlsplit(address).path.rstrip("/")
        if is_this_list and its_number == number + 1:
            numbered.append(link.url)
        elif its_number == 1 and link.url.startswith(_stem(address)) and _is_called_next(link.node):
            numbered.append(link.url)  # it counts in a way of its own, as with "?start=24"
    return min(numbered, key=len, default=None)  # a longer one adds a filter


def _without_page_number(url: str) -> tuple[str, int]:
    found = _PAGE_NUMBER.search(url)
    if not found:
        return url, 1
    return url[: found.start()] + url[found.end() :], int(found[1] or found[2])


def _stem(url: str) -> str:
    """Return the start that all pages of a list share, however they are counted."""
    return re.sub(r"(?:[/_-]p?\d{1,4})?/?(?:\.html?)?$", "", url.partition("?")[0])


def _is_called_next(link: LexborNode) -> bool:
    text = link.text(separator=" ", strip=True)[:100]
    labels = (text, link.attrs.get("aria-label") or "", link.attrs.get("title") or "")
    if text in _ARROWS or any(is_only(label.strip(" >›»→"), Cue.NEXT_PAGE) for label in labels):
        return True
    return bool(_NEXT_CLASS.search(link.attrs.get("class") or ""))


def menu_links(links: list[Link], *, product_keys: set[str]) -> tuple[str, ...]:
    """List the links that may lead to categories: those of the menus, and then the page's others."""
    in_order = sorted(links, key=lambda link: not link.in_menu)
    urls = dict.fromkeys(link.url for link in in_order)
    possible = [url for url in urls if _may_be_a_category(url) and product_key(url) not in product_keys]
    return tuple(possible[:MAX_MENU_LINKS])


def _may_be_a_category(url: str) -> bool:
    address = urlsplit(url)
    query = parse_qsl(address.query)
    if _PAGE_NUMBER.search(url) or not all(_CATEGORY_PARAMETER.fullmatch(name) for name, _ in query):
        return False
    routes = [value for name, value in query if name in ("route", "controller", "main_page")]
    steps = [step for path in (unquote(address.path), *routes) for step in path.split("/") if step]
    if not steps and not query:
        return False
    return not any(is_only(step.partition(".")[0], Cue.NO_CATEGORY) for step in steps)

"""Where a page leads: to its next page, and through its menus to categories."""

import re
from dataclasses import dataclass
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborNode

from pricedawn.extract.category.addresses import Addresses, is_service_page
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
_OFFSET = re.compile(r"[?&](?:offset|start|skip|start_?(?:at|index))=(\d{1,6})(?=&|$)", re.IGNORECASE)
_NEXT_CLASS = re.compile(r"(?<![a-z])next(?![a-z])", re.IGNORECASE)
_ARROWS = (">", "›", "»", "→", ">>")
# A shop without friendly addresses names a category in these. Any other parameter is a filter or an order.
_CATEGORY_PARAMETER = re.compile(
    r"route|controller|main_page|language|lang|id_lang|c?path|c|cid|id|(?:id_?|product_)?cat(?:egory|egoria)?(?:_?id)?"
    r"|(?:id_?)?(?:(?:sub)?(?:rubro|categoria|category)|seccion|section|familia|dept|department|departamento)(?:_?id)?",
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
    """Return the link that is called the next, or else the one that counts on from this page's address."""
    for tag in _LINK_TAG.findall(document.html)[:20]:
        attributes = document.attributes(tag)
        url = addresses.whole(attributes.get("href"))
        if url and "next" in attributes.get("rel", "").lower().split():
            return url
    for link in links:
        if "next" in (link.node.attrs.get("rel") or "").lower().split():
            return link.url
    here = addresses.page
    stem = _stem(_without_page_number(here)[0])
    in_this_list = [link for link in links if link.url.startswith(stem) and _keeps_the_category(link.url, here)]
    following = [link.url for link in in_this_list if _is_following(link, here)]
    shortest = min(following, key=len, default=None)  # a longer one adds a filter
    return shortest or _next_in_pager(in_this_list, here, stem) or _next_by_offset(in_this_list, here)


def _keeps_the_category(url: str, here: str) -> bool:
    """Whether a link has the parameters that name this category, at a shop without friendly addresses."""
    naming = {pair for pair in parse_qsl(urlsplit(here).query) if _CATEGORY_PARAMETER.fullmatch(pair[0])}
    return not naming or naming <= set(parse_qsl(urlsplit(url).query))


def _is_following(link: Link, here: str) -> bool:
    """Whether a link leads to the page after this one, by its page number or, if it has none, by its label."""
    address, number = _without_page_number(here)
    its_address, its_number = _without_page_number(link.url)
    if its_number == 1:
        return _is_called_next(link.node)  # it counts in a way of its own, as with "?start=24"
    if its_number != number + 1 or urlsplit(its_address).path.rstrip("/") != urlsplit(address).path.rstrip("/"):
        return False
    adds_nothing = set(parse_qsl(urlsplit(its_address).query)) <= set(parse_qsl(urlsplit(address).query))
    return adds_nothing or link.node.text(strip=True) == str(its_number) or _is_called_next(link.node)


def _next_in_pager(links: list[Link], here: str, stem: str) -> str | None:
    """Choose among links called 1, 2, 3 the one whose address counts on from this page's, as "?offset=48" does."""
    pager = [(link.node.text(strip=True), link) for link in links]
    starts = [link for text, link in pager if text in ("1", "2")]  # a list of sizes seldom has these
    if not starts:
        return None
    row = _pager_of(starts[0].node)
    numbered = [link.url for text, link in pager if text.isdecimal() and text != "1" and _pager_of(link.node) == row]
    later = [url for url in numbered if _counters(url, stem) > _counters(here, stem)]
    return min(later, key=lambda url: _counters(url, stem), default=None)


def _next_by_offset(links: list[Link], here: str) -> str | None:
    """Choose the link to this same path that skips the fewest products more than this page does."""
    path = urlsplit(here).path
    later = [link.url for link in links if _offset(link.url) > _offset(here) and urlsplit(link.url).path == path]
    return min(later, key=lambda url: (_offset(url), len(url)), default=None)


def _offset(url: str) -> int:
    found = _OFFSET.search(url)
    return int(found[1]) if found else 0


def _pager_of(link: LexborNode) -> int | None:
    """Identify the element that holds a link and its fellows, whether or not each has a list item of its own."""
    holder = link.parent
    if holder is not None and holder.tag in ("li", "span", "td"):
        holder = holder.parent
    return holder.mem_id if holder is not None else None


def _counters(url: str, stem: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,9}", url.removeprefix(stem))]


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
    item = link.parent if link.parent is not None and link.parent.tag == "li" else link
    return any(_NEXT_CLASS.search(node.attrs.get("class") or "") for node in (link, item))


def menu_links(links: list[Link], addresses: Addresses, *, product_keys: set[str]) -> tuple[str, ...]:
    """List the links that may lead to categories: those of the menus, and then the page's others."""
    in_order = sorted((link for link in links if not _is_not_for_bots(link.node)), key=lambda link: not link.in_menu)
    urls = dict.fromkeys(link.url for link in in_order)
    possible = (url for url in urls if _may_be_a_category(url) and addresses.product_key(url) not in product_keys)
    return tuple(islice(possible, MAX_MENU_LINKS))


def _is_not_for_bots(link: LexborNode) -> bool:
    """Whether the shop asks bots not to follow the link, or hides it as a trap. A folded menu hides only its box."""
    style = (link.attrs.get("style") or "").lower().replace(" ", "")
    is_hidden = "hidden" in link.attrs or "display:none" in style or "visibility:hidden" in style
    return is_hidden or "nofollow" in (link.attrs.get("rel") or "").lower().split()


def _may_be_a_category(url: str) -> bool:
    address = urlsplit(url)
    query = parse_qsl(address.query)
    if _PAGE_NUMBER.search(url) or not all(_CATEGORY_PARAMETER.fullmatch(name) for name, _ in query):
        return False
    is_home = not address.path.strip("/") and not query
    return not is_home and not is_service_page(url)

"""Cards: the tiles of other products."""

from collections import Counter, defaultdict

from selectolax.lexbor import LexborNode

from pricedawn.extract.names import same_page, words_of
from pricedawn.extract.visible.amounts import Amount
from pricedawn.extract.visible.elements import Element
from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.words import Cue, cues_in

_MAX_AMOUNTS_IN_CARD = 6
_MAX_LINKS_IN_CARD = 4
_LEVELS_IN_CARD = 4
_LEAST_TELLING_WORD = 4  # letters
_NAME_TAGS = "h2, h3, h4"
_PICTURE_OR_NAME_LINK = (
    ":is(a:has(img, h2, h3, h4), :is(h2, h3, h4, [class*=title], [class*=name]) > a, a[class*=title])"
)


def find_cards(screen: Screen, amounts: list[Amount], page_url: str) -> set[Element]:
    """Find the elements that show other products: like siblings that each hold an amount and lead to another page."""
    cards: set[Element] = set()
    for siblings in _siblings_with_amounts(screen, amounts):
        is_inside_a_card = not cards.isdisjoint(siblings[0].lineage())
        if is_inside_a_card:
            continue
        for group in _groups_of_like_elements(siblings):
            links = {_product_link(element, page_url) for element in group[:3]}
            if len(links - {None}) > 1:
                cards.update(group)
    if cards:
        return cards
    wrappers: set[Element] = set()
    for amount in amounts[:_MAX_AMOUNTS_IN_CARD]:
        wrappers.update(screen.own_lineage(amount.element)[1:_LEVELS_IN_CARD])
    return {element for element in wrappers if _is_lone_card(element, page_url)}


def first_substitute(screen: Screen, amounts: list[Amount], *, note_line: int, page_url: str) -> Amount | None:
    """Find the first amount after a "sold out" note, if a link to another product comes before it or shares its box."""
    note = screen.element(note_line)
    for amount in amounts:
        if amount.line <= note_line:
            continue
        name = screen.element(amount.line - 1).lineage(2)
        if any(element.node.tag == "a" and _names_another_product(element.node, page_url) for element in name):
            return amount
        for box in screen.own_lineage(amount.element)[:_LEVELS_IN_CARD]:
            if box.holds(note):
                break
            links = box.node.css("a[href]")[:_MAX_LINKS_IN_CARD]
            if any(_names_another_product(link, page_url) for link in links):
                return amount
        return None
    return None


def follows_link_to_a_like_product(screen: Screen, line: int, page_url: str) -> bool:
    """Whether the line before an amount links to a name that is partly the heading's, as a substitute's is.

    A link to the brand is no such name, since it adds no word to the heading.
    """
    if screen.top is None or line - 1 <= screen.top:
        return False
    name = words_of(screen.lines[line - 1])
    heading = words_of(screen.lines[screen.top])
    if name <= heading or not any(len(word) >= _LEAST_TELLING_WORD for word in name & heading):
        return False
    around_name = screen.element(line - 1).lineage(2)
    return any(element.node.tag == "a" and _names_another_product(element.node, page_url) for element in around_name)


def _names_another_product(link: LexborNode, page_url: str) -> bool:
    """Whether a link leads away by a picture or a name, and not by words such as "shipping costs"."""
    if not _leads_away(link.attributes.get("href"), page_url):
        return False
    text = link.text(separator=" ")[:200]
    if cues_in(text) & {Cue.OTHER_AMOUNT, Cue.CONDITIONAL, Cue.SOLD_OUT, Cue.GROSS, Cue.NET}:
        return False
    return len(text.split()) > 1 or link.css_first("img") is not None


def is_link_away(element: Element, page_url: str) -> bool:
    """Whether the element is a link to another page."""
    return element.node.tag == "a" and _leads_away(element.node.attrs.get("href"), page_url)


def _siblings_with_amounts(screen: Screen, amounts: list[Amount]) -> list[list[Element]]:
    """Return each set of siblings that hold a few amounts each, the outermost first."""
    amounts_held = Counter(element for amount in amounts for element in screen.own_lineage(amount.element))
    by_parent: defaultdict[Element | None, list[Element]] = defaultdict(list)
    for element, count in amounts_held.items():
        if count <= _MAX_AMOUNTS_IN_CARD:
            by_parent[element.parent].append(element)
    several = [siblings for siblings in by_parent.values() if len(siblings) > 1]
    return sorted(several, key=lambda siblings: siblings[0].depth)


def _groups_of_like_elements(elements: list[Element]) -> list[list[Element]]:
    """Group the elements by their tag and first class, leaving out those that are like no other."""
    groups: defaultdict[tuple[str | None, str], list[Element]] = defaultdict(list)
    for element in elements:
        first_class = (element.node.attrs.get("class") or "").partition(" ")[0]
        groups[element.node.tag, first_class].append(element)
    return [group for group in groups.values() if len(group) > 1]


def _is_lone_card(element: Element, page_url: str) -> bool:
    """Whether an element with no like sibling is plainly a card: a picture and a name lead to the same other page."""
    names = element.node.css(_NAME_TAGS)
    if len(names) != 1:
        return False
    links = element.node.css("a[href]")
    if len(links) > _MAX_LINKS_IN_CARD:
        return False
    name_links = [link for link in links if link.css_first(_NAME_TAGS)] or names[0].css("a[href]")
    name_addresses = {link.attributes.get("href") for link in name_links}
    picture_addresses = {link.attributes.get("href") for link in links if link.css_first("img")}
    return any(_leads_away(address, page_url) for address in name_addresses & picture_addresses)


def _product_link(element: Element, page_url: str) -> str | None:
    """Return the page that an element leads to by a picture or a name, as a card does."""
    links = element.node.css("a[href]")
    if not links:
        return None
    one_link_is_enough = len(links) == 1 and (element.node.tag == "a" or element.node.css_first("img"))
    if not one_link_is_enough:
        links = element.node.css(_PICTURE_OR_NAME_LINK)
    for link in links[:3]:
        address = link.attributes.get("href")
        if _leads_away(address, page_url):
            return address
    return None


def _leads_away(href: str | None, page_url: str) -> bool:
    return href is not None and not href.startswith(("#", "javascript")) and not same_page(href, page_url)

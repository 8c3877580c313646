"""Find the tiles of products in a page's tree: the boxes that each hold a price and lead to one product."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from pricedawn.extract.category.addresses import Addresses, is_service_page
from pricedawn.extract.visible.amounts import Amount, find_amounts
from pricedawn.extract.visible.elements import Element, Mark
from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.words import Cue, cues_in

MAX_AMOUNTS = 3000
_MAX_LEVELS = 14  # from a price up to its tile
_MAX_LINKS = 60  # in a tile
_MAX_PAGES = 25  # to which a tile leads, since it may have a link for each colour
_LONGEST_LABEL = 35  # characters
HEADINGS = ("h2", "h3", "h4", "h5", "h6")
NAME_SELECTOR = "h2, h3, h4, h5, h6, [itemprop=name], [class*=title i], [class*=name i], [data-testid*=title i]"
_NOT_A_NAME = {Cue.BUY, Cue.SOLD_OUT, Cue.NET, Cue.GROSS}
# Points for the ways in which a box leads to a page.
_BY_PICTURE = 2
_BY_NAME = 2
_BY_WORDS = 1
_PLAINLY_A_PRODUCT = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class MainLink:
    """The page to which a box chiefly leads, with the box's links to it."""

    url: str
    key: str
    links: list[LexborNode]
    points: int


@dataclass(frozen=True, slots=True)
class Tile:
    element: Element
    main_link: MainLink


def find_tiles(screen: Screen, addresses: Addresses, currency: str | None) -> list[Tile]:
    """Return the tiles in the page's order, with those that show no price but are built like the others."""
    return _TileFinder(screen, addresses, currency).tiles()


def is_in_prose(screen: Screen, amount: Amount) -> bool:
    """Whether an amount is a part of a sentence or a headline, in an element that is not called a price."""
    words_around = len(screen.lines[amount.line]) - (amount.end - amount.start)
    return words_around > _LONGEST_LABEL and not screen.marks_around(amount.line) & Mark.PRICE.value


class _TileFinder:
    def __init__(self, screen: Screen, addresses: Addresses, currency: str | None) -> None:
        self._screen = screen
        self._addresses = addresses
        self._main_links: dict[Element, MainLink | None] = {}
        self._keys_among: dict[tuple[Element | None, str], set[str]] = {}
        amounts = find_amounts(screen, currency, MAX_AMOUNTS)
        self._priced = [amount.element for amount in amounts if not is_in_prose(screen, amount)]
        self._priced_children: defaultdict[Element | None, set[Element]] = defaultdict(set)
        for priced in self._priced:
            for element in priced.lineage(_MAX_LEVELS):
                self._priced_children[element.parent].add(element)

    def tiles(self) -> list[Tile]:
        boxes = {box for box in map(self._box_around, self._priced) if box}
        # A row or a section of tiles looks like a tile to an amount in its banner.
        tiles_held = Counter(outer for box in boxes for outer in box.lineage()[1:])
        shapes = Counter(map(_shape, boxes))
        boxes = {box for box in boxes if tiles_held[box] < 2 or shapes[_shape(box)] > 2}
        boxes |= self._unpriced_siblings(boxes)
        by_node = {box.node.mem_id: box for box in boxes}
        in_order = [by_node[node.mem_id] for node in self._screen.tree.css("*") if node.mem_id in by_node]
        main_links = map(self._main_link, in_order)
        return [Tile(box, main_link) for box, main_link in zip(in_order, main_links, strict=True) if main_link]

    def _box_around(self, priced: Element) -> Element | None:
        """Find the innermost box whose sibling has another product and its price, or else one that is a tile alone."""
        alone = None
        alone_key = None
        for element in priced.lineage(_MAX_LEVELS):
            if element.parent is None:
                break
            main_link = self._main_link(element)
            if main_link is None:
                continue
            if alone and (main_link.key != alone_key or element.node.css_first("h1")):
                break
            if len(self._keys_of_like_siblings(element, main_link)) > 1:
                return element
            if alone is None and main_link.points >= _PLAINLY_A_PRODUCT:
                if element.node.css_first("h1"):
                    break
                alone = element
                alone_key = main_link.key
        return alone

    def _keys_of_like_siblings(self, element: Element, main_link: MainLink) -> set[str]:
        """Return the products of the priced boxes like this one. With a weak link, a box needs their class too."""
        likeness = _tag if main_link.points >= _PLAINLY_A_PRODUCT else _shape
        group = (element.parent, likeness(element))
        if group not in self._keys_among:
            siblings = [other for other in self._priced_children[element.parent] if likeness(other) == group[1]]
            self._keys_among[group] = {main_link.key for main_link in map(self._main_link, siblings) if main_link}
        return self._keys_among[group]

    def _unpriced_siblings(self, boxes: set[Element]) -> set[Element]:
        found = set()
        for parent, shape in {(box.parent, _shape(box)) for box in boxes}:
            if parent is None:
                continue
            for node in parent.node.iter():
                element = self._screen.element_of(node)
                if element in self._priced_children[parent] or _shape(element) != shape:
                    continue
                main_link = self._main_link(element)
                if main_link and main_link.points >= _PLAINLY_A_PRODUCT:
                    found.add(element)
        return found

    def _main_link(self, element: Element) -> MainLink | None:
        if element not in self._main_links:
            self._main_links[element] = _main_link_of(element.node, self._addresses)
        return self._main_links[element]


def _tag(element: Element) -> str:
    return element.node.tag or ""


def _shape(element: Element) -> str:
    """Return what the tiles of one list share: their tag and their first class, without its digits."""
    first_class = (element.node.attrs.get("class") or "").strip().partition(" ")[0]
    return f"{element.node.tag}.{first_class.rstrip('0123456789')}"


def _main_link_of(box: LexborNode, addresses: Addresses) -> MainLink | None:
    """Choose among a box's links. A product has the picture and the name, where its brand or reviews have words."""
    links = box.css("a[href]")
    if len(links) > _MAX_LINKS:
        return None
    links_by_key: defaultdict[str, list[LexborNode]] = defaultdict(list)
    for link in links:
        url = addresses.whole(link.attrs.get("href"))
        if url:
            links_by_key[addresses.product_key(url)].append(link)
    if len(links_by_key) > _MAX_PAGES:
        return None
    main_links = []
    for key, its_links in links_by_key.items():
        points = _points(its_links)
        if len(links_by_key) == 1:
            points = max(points, _points_of_an_only_link(box, its_links[0]))
        if points:
            url = addresses.whole(its_links[0].attrs.get("href")) or ""
            main_links.append(MainLink(url=url, key=key, links=its_links, points=points))
    if len(main_links) < 2:
        return main_links[0] if main_links else None
    return max(main_links, key=_rank)


def _rank(main_link: MainLink) -> tuple[bool, int, int]:
    """A wish list's icon is a picture too. Of two links with words alone, the shorter is the brand's."""
    letters = len(main_link.links[0].text(strip=True)) if main_link.points == _BY_WORDS else 0
    return not is_service_page(main_link.url), main_link.points, letters


def _points_of_an_only_link(box: LexborNode, link: LexborNode) -> int:
    """A tile's only link may be a button, or be empty and spread over the whole tile."""
    has_name = box.css_first(NAME_SELECTOR) is not None
    if has_name and box.css_first("img"):
        return _PLAINLY_A_PRODUCT
    if has_name or link.attrs.get("aria-label") or link.attrs.get("title"):
        return _BY_WORDS
    return 0


def _points(links: list[LexborNode]) -> int:
    points = 0
    if any(link.css_first("img, picture") for link in links):
        points += _BY_PICTURE
    worded = [link for link in links if _has_words(link)]
    if worded:
        points += _BY_WORDS
    if any(_is_name(link) for link in worded):
        points += _BY_NAME
    return points


def _has_words(link: LexborNode) -> bool:
    text = link.text(separator=" ", strip=True)[:200]
    if sum(map(str.isalpha, text)) < 3:
        return False
    return len(text) > 30 or cues_in(text, leading=True).isdisjoint(_NOT_A_NAME)


def _is_name(link: LexborNode) -> bool:
    """Whether a link holds a heading or an element that is called a name, or stands directly in one."""
    if link.css_first(NAME_SELECTOR):
        return True
    parent = link.parent
    if parent is None:
        return False
    classes = (parent.attrs.get("class") or "").lower()
    return parent.tag in HEADINGS or "title" in classes or "name" in classes

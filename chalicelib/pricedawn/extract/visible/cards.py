"""Cards: the tiles of other products."""

from collections import Counter, defaultdict

from pricedawn.extract.names import same_page
from pricedawn.extract.visible.amounts import Amount
from pricedawn.extract.visible.elements import Element
from pricedawn.extract.visible.screen import Screen

_AMOUNTS_IN_CARD = 6
_LINKS_IN_CARD = 4
_CARD_LINK = ":is(a:has(img, h2, h3, h4), :is(h2, h3, h4, [class*=title], [class*=name]) > a, a[class*=title])"


def find_cards(screen: Screen, amounts: list[Amount], page_url: str) -> set[Element]:
    """Like siblings that each hold an amount and lead to another page are other products."""
    held = Counter(element for amount in amounts for element in screen.own_lineage(amount.element))
    siblings: defaultdict[Element | None, list[Element]] = defaultdict(list)
    for element, count in held.items():
        if count <= _AMOUNTS_IN_CARD:
            siblings[element.parent].append(element)
    cards: set[Element] = set()
    for family in sorted((family for family in siblings.values() if len(family) > 1), key=lambda f: f[0].depth):
        kinds = [_kind(element) for element in family]
        for kind in set(kinds) if cards.isdisjoint(family[0].lineage()) else ():
            group = [element for element, own in zip(family, kinds, strict=True) if own == kind]
            links = {_product_link(element, page_url) for element in group[:3]} if len(group) > 1 else set()
            if len(links - {None}) > 1:
                cards.update(group)
    close = (element for amount in amounts[:_AMOUNTS_IN_CARD] for element in screen.own_lineage(amount.element)[1:4])
    return cards or {element for element in set(close) if _is_lone_card(element, page_url)}


def _is_lone_card(element: Element, page_url: str) -> bool:
    """With no like sibling, it must be plain: one picture and one name, which lead to the same other page."""
    if len(names := element.node.css("h2, h3, h4")) != 1 or len(links := element.node.css("a[href]")) > _LINKS_IN_CARD:
        return False
    pictured = {link.attributes.get("href") for link in links if link.css_first("img")}
    named = [link for link in links if link.css_first("h2, h3, h4")] or names[0].css("a[href]")
    return any((href := link.attributes.get("href")) in pictured and _leads_away(href, page_url) for link in named)


def _kind(element: Element) -> tuple[str, str]:
    return element.node.tag or "", (element.node.attrs.get("class") or "").partition(" ")[0]


def is_link_away(element: Element, page_url: str) -> bool:
    return element.node.tag == "a" and _leads_away(element.node.attrs.get("href"), page_url)


def _product_link(element: Element, page_url: str) -> str | None:
    """The page that an element leads to by a picture or a name, as a card does."""
    links = element.node.css("a[href]")
    if len(links) > 1 or (links and element.node.tag != "a" and not element.node.css_first("img")):
        links = element.node.css(_CARD_LINK)
    return next((href for link in links[:3] if _leads_away(href := link.attributes.get("href"), page_url)), None)


def _leads_away(href: str | None, page_url: str) -> bool:
    return href is not None and not href.startswith(("#", "javascript")) and not same_page(href, page_url)

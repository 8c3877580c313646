"""Page bytes in, cards and links out. `read_category` joins what a visitor sees with what is stated for programs."""

from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from pricedawn.extract.category.addresses import Addresses
from pricedawn.extract.category.links import Link, links_in, menu_links, next_page
from pricedawn.extract.category.shown import shown_card
from pricedawn.extract.category.stated import markup_cards, state_cards
from pricedawn.extract.category.tiles import Tile, find_tiles
from pricedawn.extract.category.unboxed import with_boxes
from pricedawn.extract.markup.open_graph import open_graph_currency
from pricedawn.extract.visible.screen import DRAWING_OR_COMMENT, Screen
from pricedawn.formats.html.described import agree
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.tree import MAX_HTML_BYTES, MAX_TAGS, parse_html
from pricedawn.model.category import Card, CategoryPage
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Availability
from pricedawn.model.reading import PageHints

MAX_CARDS = 1000
MAX_PARTS = 8
_SHARED_TAGS = 2500  # between one part of a long page and the next: more than two tiles hold


def read_category(body: bytes, url: str, hints: PageHints, content_type: str | None = None) -> CategoryPage:
    """Read the cards and links of any page. The same arguments always give the same answer."""
    document = Document(body, url, content_type)
    addresses = Addresses(document)
    currency = open_graph_currency(document) or hints.currency
    links: list[Link] = []
    cards: dict[str, Card] = {}
    variant_keys: set[str] = set()
    parts = list(_parts(document))
    for number, tree in enumerate(parts, 1):
        if tree.body:
            links += links_in(tree.body, addresses)
        tiled_tree, tiles = _tiles_in(tree, addresses, currency)
        # A tile at a cut may have lost a price. The neighbouring part has it whole.
        if number > 1:
            tiles = tiles[1:]
        if number < len(parts):
            tiles = tiles[:-1]
        for tile in tiles[:MAX_CARDS]:
            _add(cards, shown_card(tiled_tree, tile, currency), addresses)
            variant_keys |= _swatch_keys(tile, addresses)

    for card in markup_cards(document, addresses, currency):
        _add(cards, card, addresses)
    for card in state_cards(document, addresses, currency, linked=[link.url for link in links]):
        _add(cards, card, addresses)
    cards.pop(addresses.product_key(addresses.page), None)
    return CategoryPage(
        cards=tuple(cards.values())[:MAX_CARDS],
        next_page=next_page(document, links, addresses),
        menu_links=menu_links(links, addresses, product_keys=set(cards) | variant_keys),
    )


def _swatch_keys(tile: Tile, addresses: Addresses) -> set[str]:
    """Give the keys of a tile's swatches: its links that have no words. Others may lead to categories."""
    swatches = (link for link in tile.element.node.css("a[href]") if not link.text(strip=True))
    urls = (addresses.whole(link.attrs.get("href")) for link in swatches)
    return {addresses.product_key(url) for url in urls if url}


def _tiles_in(
    tree: LexborHTMLParser, addresses: Addresses, currency: str | None
) -> tuple[LexborHTMLParser, list[Tile]]:
    """Find the tiles, and the tree that they are in: a list whose products have no boxes is given some."""
    screen = Screen(tree)
    tiles = find_tiles(screen, addresses, currency)
    boxed = with_boxes(screen, addresses, currency) if len(tiles) < 2 else None
    if boxed is None:
        return tree, tiles
    boxed_tiles = find_tiles(Screen(boxed), addresses, currency)
    return (boxed, boxed_tiles) if len(boxed_tiles) > len(tiles) else (tree, tiles)


def _parts(document: Document) -> Iterator[LexborHTMLParser]:
    """Parse the body in overlapping parts, since a category may have more tags than are safe to parse at once."""
    html = DRAWING_OR_COMMENT.sub(b"", document.html[document.head_end :])
    if html.count(b"<") < MAX_TAGS - 1 and len(html) + MAX_TAGS <= MAX_HTML_BYTES:  # as most pages are
        yield parse_html(document.utf8(html))
        return
    tags = html.split(b"<", MAX_TAGS * MAX_PARTS)
    start = 0
    for _ in range(MAX_PARTS):
        count = MAX_TAGS - 1
        while count > 2 * _SHARED_TAGS and sum(map(len, tags[start : start + count])) + count > MAX_HTML_BYTES:
            count -= 1000
        part = b"<".join(tags[start : start + count])
        yield parse_html(document.utf8(b"<" + part if start else part))
        if start + count >= len(tags):
            return
        start += count - _SHARED_TAGS


def _add(cards: dict[str, Card], card: Card, addresses: Addresses) -> None:
    """Add a card, or join it to an earlier one of its product. Two prices for one product make a range."""
    key = addresses.product_key(card.url)
    known = cards.setdefault(key, card)
    if known is card:
        return
    if known.availability == Availability.UNKNOWN:
        known = replace(known, availability=card.availability)
    if known.price is None:
        known = replace(known, price=card.price, is_range=card.is_range, currency=card.currency)
    elif card.price is not None and (card.is_range or not agree(known.price, card.price)):
        known = replace(known, price=min(known.price, card.price), is_range=True)
    cards[key] = replace(known, title=known.title or card.title)

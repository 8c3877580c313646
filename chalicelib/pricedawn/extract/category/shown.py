"""What a tile shows: its product's name, price and stock."""

import re
from dataclasses import dataclass
from decimal import Decimal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pricedawn.extract.category.tiles import HEADINGS, NAME_SELECTOR, Tile, is_in_prose
from pricedawn.extract.visible.amounts import Amount, find_amounts
from pricedawn.extract.visible.elements import Mark, marks_of
from pricedawn.extract.visible.roles import AmountRole, roles_of
from pricedawn.extract.visible.screen import MAX_LINE, Screen
from pricedawn.extract.words import Cue, cues_in
from pricedawn.formats.html.schema_values import availability_of
from pricedawn.model.category import Card
from pricedawn.model.offer import Availability
from pricedawn.text.prices import Price
from pricedawn.text.promotions.grammar import read_promotion
from pricedawn.text.promotions.hints import may_offer_less

_PERCENTAGE = re.compile(r"(?<![\d.,])(\d{1,2})(?:[.,]\d+)?\s?%")
_SOLD_OUT_CLASS = re.compile(r"(?:^|[\s_-])(?:out[-_]?of[-_]?stock|sold[-_]?out)(?!\S)", re.IGNORECASE)
_OPEN_ENDED = re.compile(r"\+\s*(?:\n|\Z)")  # as in "$99+", and not "$99+ VAT"
_LONGEST_STOCK_NOTE = 40  # characters
_MAX_PROMOTIONS = 3
_CUES_OF_OTHER_AMOUNTS = {Cue.OTHER_AMOUNT, Cue.PER_MEASURE, Cue.CONDITIONAL}
_MARKS_OF_OTHER_AMOUNTS = (Mark.OTHER_AMOUNT | Mark.CONDITIONAL).value


@dataclass(frozen=True, slots=True)
class _Figure:
    """An amount in a tile, and what the words and elements around it say of it."""

    price: Price
    role: AmountRole

    @property
    def is_another_amount(self) -> bool:
        """Whether it is a saving, an instalment, a member's price or the like."""
        return bool(self.role.cues & _CUES_OF_OTHER_AMOUNTS or self.role.inner_marks & _MARKS_OF_OTHER_AMOUNTS)

    @property
    def is_called_current(self) -> bool:
        return Cue.CURRENT in self.role.cues or bool(self.role.inner_marks & Mark.CURRENT.value)


def shown_card(tree: LexborHTMLParser, tile: Tile, currency: str | None) -> Card:
    """Read a tile as a small product page, whose heading is the product's name."""
    screen = Screen(tree, within=tile.element.node)
    amounts = [amount for amount in find_amounts(screen, currency) if not is_in_prose(screen, amount)]
    title = _title(tile) or _longest_plain_line(screen, amounts)
    name_lines = [number for number, line in enumerate(screen.lines) if title and _is_part_of_name(line, title)]
    if name_lines:
        screen.top = name_lines[-1]
    # An amount in the name, as in "Gift card $50", is no price.
    amounts = [amount for amount in amounts if amount.line not in name_lines] or amounts
    price, is_range = _price(screen, amounts)
    return Card(
        url=tile.main_link.url,
        title=title,
        price=price.amount if price else None,
        is_range=is_range,
        currency=price.currency if price else None,
        availability=_availability(screen, tile, name_lines),
        promotions=_promotions(screen, name_lines, currency),
        percentages=_percentages(screen, name_lines),
    )


def _percentages(screen: Screen, name_lines: list[int]) -> tuple[str, ...]:
    lines = [line for number, line in enumerate(screen.lines) if number not in name_lines]
    return tuple(stated for line in lines for stated in _PERCENTAGE.findall(line))[:_MAX_PROMOTIONS]


def _promotions(screen: Screen, name_lines: list[int], currency: str | None) -> tuple[str, ...]:
    lines = [line for number, line in enumerate(screen.lines) if number not in name_lines]
    found = [read_promotion(line, currency) for line in lines if may_offer_less(line)]
    return tuple(promotion.label for promotion in found if promotion and promotion.offers_less)[:_MAX_PROMOTIONS]


def _is_part_of_name(line: str, title: str) -> bool:
    return line in title and len(line) * 2 > len(title)


def _title(tile: Tile) -> str | None:
    """Return the product's name: a heading in a link, a heading or a link's words, or what describes the picture."""
    links = tile.main_link.links
    box = tile.element.node
    inside_links = [node for link in links for node in link.css(NAME_SELECTOR)]
    # A link may say only "See more", and a heading only the brand.
    beside_links = box.css(", ".join(HEADINGS)) + [link for link in links if not link.css_first("img")]
    for nodes in (inside_links, beside_links, box.css(NAME_SELECTOR), links):
        names = [name for name in map(_longest_words, nodes[:10]) if name]
        if names:
            return max(names, key=len)
    labels = [link.attrs.get("title") or link.attrs.get("aria-label") for link in links]
    labels += [picture.attrs.get("alt") for picture in box.css("img")[:3]]
    return next((" ".join(label.split())[:MAX_LINE] for label in labels if label and label.strip()), None)


def _longest_plain_line(screen: Screen, amounts: list[Amount]) -> str | None:
    priced = {amount.line for amount in amounts}
    lines = [line for number, line in enumerate(screen.lines) if number not in priced]
    return max(filter(_may_be_a_name, lines), key=len, default=None)


def _may_be_a_name(text: str) -> bool:
    return sum(map(str.isalpha, text)) > 2 and Cue.BUY not in cues_in(text, leading=True)


def _longest_words(node: LexborNode) -> str:
    """Return the longest text in an element that is words, and no price or button."""
    texts = [" ".join(text.split())[:MAX_LINE] for text in node.text(separator="\0").split("\0")[:100]]
    return max(filter(_may_be_a_name, texts), key=len, default="")


def _price(screen: Screen, amounts: list[Amount]) -> tuple[Price | None, bool]:
    """Return the price, or the lowest that may be it, and whether there may be others.

    The mistake to avoid is taking the price from before a sale, since that would confirm a price that has gone.
    """
    amounts = [amount for amount in amounts if amount.signed] or amounts
    roles = roles_of(screen, amounts, cards=set(), page_url="")
    figures = [_Figure(amount.price, role) for amount, role in zip(amounts, roles, strict=True)]
    figures = [figure for figure in figures if not figure.role.outer_marks & Mark.HIDDEN.value] or figures
    struck = {figure.price.amount for figure in figures if figure.role.outer_marks & Mark.STRUCK.value}
    figures = [figure for figure in figures if not figure.role.outer_marks & Mark.STRUCK.value]
    # A screen reader is often told the struck price again, in plain text.
    figures = [figure for figure in figures if figure.price.amount not in struck] or figures
    prices = [figure for figure in figures if not figure.is_another_amount]
    prices = [figure for figure in prices if Cue.NET not in figure.role.cues] or prices
    if not prices and len(amounts) == 1 and _follows_a_dash(screen, amounts[0]):
        prices = figures
    if not prices:
        return None, False
    lowest = min((figure.price for figure in prices), key=lambda price: price.amount)
    at_lowest = [figure for figure in prices if figure.price.amount == lowest.amount]
    higher = [figure for figure in prices if figure.price.amount > lowest.amount]
    is_range = any(figure.role.in_range or figure.role.cues & {Cue.FROM, Cue.UPWARDS} for figure in at_lowest)
    is_range |= any(_OPEN_ENDED.match(screen.text, amount.end) for amount in amounts)
    is_range |= not all(_is_replaced(figure, at_lowest, screen.text) for figure in higher)
    if all(figure.role.is_called_former for figure in at_lowest):
        is_range |= any(_may_be_a_sale_price(figure, lowest.amount) for figure in figures)
    return lowest, is_range or lowest.ambiguous


def _follows_a_dash(screen: Screen, amount: Amount) -> bool:
    """Whether a dash parts the amount from the name, as in "Kettle - $20". A saving's minus has no space after it."""
    return screen.text[screen.start_of(amount.line) : amount.start] == "- "


def _is_replaced(higher: _Figure, lower: list[_Figure], text: str) -> bool:
    """Whether a higher amount is the price from before a sale: by a label, or by a percentage that links the two."""
    if higher.role.is_called_former:
        return True
    if any(figure.is_called_current for figure in lower) and not higher.is_called_current:
        return True
    cut = 100 * (1 - lower[0].price.amount / higher.price.amount)
    return any(abs(cut - int(stated)) <= 1 for stated in _PERCENTAGE.findall(text))


def _may_be_a_sale_price(figure: _Figure, regular: Decimal) -> bool:
    """Whether an amount beside a "regular price" may be what is paid, though it has a label such as "discount"."""
    if figure.role.cues & {Cue.PER_MEASURE, Cue.CONDITIONAL, Cue.NET}:
        return False
    return figure.price.amount < regular


def _availability(screen: Screen, tile: Tile, name_lines: list[int]) -> Availability:
    box = tile.element.node
    cues: set[Cue] = set()
    for number, line in enumerate(screen.lines):
        if len(line) > _LONGEST_STOCK_NOTE or number in name_lines:
            continue
        its_cues = cues_in(line) & {Cue.SOLD_OUT, Cue.IN_STOCK, Cue.BUY}
        if not its_cues:
            continue
        marks = marks_of(screen.element(number).lineage())
        if marks & Mark.DISABLED.value:
            its_cues.discard(Cue.BUY)
        if not marks & (Mark.HIDDEN | Mark.OPTION).value:
            cues |= its_cues
    if Cue.SOLD_OUT in cues or _SOLD_OUT_CLASS.search(box.attrs.get("class") or ""):
        return Availability.OUT_OF_STOCK
    stated = box.css_first("[itemprop=availability]")
    if stated:
        return availability_of(stated.attrs.get("href") or stated.attrs.get("content"))
    if cues:
        return Availability.IN_STOCK
    return Availability.UNKNOWN

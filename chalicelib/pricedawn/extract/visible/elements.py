"""Elements, and what their tags, classes and styles say of the text inside."""

import re
from enum import IntFlag, auto
from functools import lru_cache

from selectolax.lexbor import LexborNode

from pricedawn.formats.html.tree import RENAMED

MAX_DEPTH = 60


class Mark(IntFlag):
    """What an element's tag, classes or style say of its text."""

    PRICE = auto()
    CURRENT = auto()
    FORMER = auto()  # by its name alone: "regular" is also the only price when there is no sale
    STRUCK = auto()
    OTHER_AMOUNT = auto()
    CONDITIONAL = auto()
    ELSEWHERE = auto()  # menus, carts and other products
    OPTION = auto()  # a choice of size or colour
    HIDDEN = auto()
    LARGE = auto()
    DISABLED = auto()
    NET = auto()  # without tax
    CHOSEN = auto()  # the selected one of several options


# Developers name their classes in English the world over, with the odd word of their own.
_CLASS_WORDS = {
    Mark.PRICE: "price prices pricing precio precios preco prix preis prezzo prijs cena pris fiyat money",
    Mark.CURRENT: "current sale sales special final now actual our ourprice saleprice selling best oferta",
    Mark.FORMER: "old was regular compare listprice oldprice original before previous rrp msrp retail normal antes",
    Mark.STRUCK: "strike strikethrough striked struck through linethrough crossed barred tachado",
    Mark.OTHER_AMOUNT: "shipping delivery envio frete saving savings save saved ahorro ppu subtotal estimate fee",
    Mark.CONDITIONAL: "installment installments instalment cuota cuotas parcela monthly member club loyalty coupon "
    "subscription subscribe tier tiered klarna afterpay affirm financing pix boleto",
    Mark.ELSEWHERE: "related recommended recommendation recommendations upsell upsells crosssell similar carousel "
    "slider swiper slick owl minicart drawer modal popup popover footer menu megamenu navbar announcement "
    "accessories recently sponsored reviews relacionados addon addons warranty",
    Mark.OPTION: "swatch swatches",
    Mark.CHOSEN: "selected checked active",
}
_MARK_BY_WORD = {word: mark.value for mark, words in _CLASS_WORDS.items() for word in words.split()}
_MARK_BY_TAG = {
    **dict.fromkeys(("del", "s", "strike"), Mark.STRUCK.value),
    **dict.fromkeys(("nav", "footer", "dialog"), Mark.ELSEWHERE.value),
    **dict.fromkeys(("option", "select", "label"), Mark.OPTION.value),
    **dict.fromkeys(("noscript", "textarea", "title", "iframe", "script", "style"), Mark.HIDDEN.value),
    **dict.fromkeys(("h1", "h2", "h3", "big"), Mark.LARGE.value),
    "ins": Mark.CURRENT.value,
}
_CLASS_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDING_CLASS = re.compile(r"(?:^|\s)(?:(?:[a-z]+-)?hidden|hide|d-none)(?!\S)")
_SHOWN_TO_SOME = re.compile(r"visually|\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline)")
_NET_CLASS = re.compile(
    r"(?<![a-z])(?:price[-_]+(?:tax|net)(?!\S)|(?:ex|excl|excluding|without|sin)[-_]?(?:tax|vat|iva)(?![a-z]))", re.I
)
_CHOICE_ATTRIBUTES = {"aria-checked", "aria-selected", "aria-pressed", "aria-current"}
_NAMING_ATTRIBUTES = {"id", "itemprop", "data-testid", "data-test", "data-price-type"}
_LARGE_FONT = re.compile(r"font(?:-size)?:[^;]{0,30}?\b(?:[2-9]\d)px")


class Element:
    """A node of the tree, with its parent and its depth."""

    __slots__ = ("_marks", "depth", "node", "parent")

    def __init__(self, node: LexborNode, parent: "Element | None") -> None:
        self.node = node
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        self._marks: int | None = None

    @property
    def marks(self) -> int:
        """The sum of its `Mark` values. It is a plain number, since flags are slow to combine."""
        if self._marks is None:
            self._marks = _node_marks(self.node)
        return self._marks

    def lineage(self, levels: int = MAX_DEPTH) -> list["Element"]:
        """Return this element and those around it, from the inside out."""
        found = [self]
        outer = self.parent
        while outer and len(found) < levels:
            found.append(outer)
            outer = outer.parent
        return found

    def meeting(self, other: "Element") -> "Element":
        """Return the innermost element that holds both."""
        deeper = self
        while deeper is not other:
            if deeper.depth < other.depth:
                deeper, other = other, deeper
            if deeper.parent is None:
                break
            deeper = deeper.parent
        return deeper

    def holds(self, other: "Element") -> bool:
        """Whether the other is this element, or is inside it."""
        return self.meeting(other) is self


def marks_of(elements: list[Element]) -> int:
    """Return the marks that any of the elements has."""
    marks = 0
    for element in elements:
        marks |= element.marks
    return marks


def _node_marks(node: LexborNode) -> int:
    tag = node.tag or ""
    marks = _MARK_BY_TAG.get(tag.removeprefix(RENAMED), 0)
    attributes = node.attributes
    if not attributes or tag == "body":  # the body's classes describe the whole page
        return marks
    classes = attributes.pop("class", None) or ""
    marks |= _class_marks(classes[:300])
    if attributes:
        marks |= _attribute_marks(attributes)
    return marks


@lru_cache(maxsize=4096)
def _class_marks(classes: str) -> int:
    """Return the marks of the words in class names, such as `product-price--old` or `salePrice`."""
    words = _CLASS_WORD.findall(classes)
    if not classes.islower():
        words = [word.lower() for word in words]
    marks = 0
    for word in _MARK_BY_WORD.keys() & words:
        marks |= _MARK_BY_WORD[word]
    if "price" in classes:
        marks |= Mark.PRICE.value
        if "list" in words:
            marks |= Mark.FORMER.value
    if "price-and-" in classes:  # a box for the price and its shipping is no label of shipping
        marks &= ~Mark.OTHER_AMOUNT.value
    may_be_net = marks & Mark.PRICE.value or "vat" in classes or "tax" in classes
    if may_be_net and _NET_CLASS.search(classes):
        marks |= Mark.NET.value
    may_hide = "hid" in classes or "d-none" in classes  # a quick test before the slow ones
    if may_hide and _HIDING_CLASS.search(classes) and not _SHOWN_TO_SOME.search(classes):
        marks |= Mark.HIDDEN.value
    return marks


def _attribute_marks(attributes: dict[str, str | None]) -> int:
    """Return the marks of an element's attributes other than its class."""
    marks = 0
    for name in attributes.keys() & _NAMING_ATTRIBUTES:
        value = attributes[name]
        if value:
            marks |= _class_marks(value[:100]) & ~Mark.HIDDEN.value
    for name in attributes.keys() & _CHOICE_ATTRIBUTES:
        if attributes[name] != "false":
            marks |= Mark.CHOSEN.value
    style = attributes.get("style")
    if style:
        marks |= _style_marks(style[:500].lower())
    if "hidden" in attributes:
        marks |= Mark.HIDDEN.value
    if "disabled" in attributes:
        marks |= Mark.DISABLED.value
    return marks


def _style_marks(style: str) -> int:
    marks = 0
    if "line-through" in style:
        marks |= Mark.STRUCK.value
    if "display:none" in style.replace(" ", ""):
        marks |= Mark.HIDDEN.value
    if _LARGE_FONT.search(style):
        marks |= Mark.LARGE.value
    return marks

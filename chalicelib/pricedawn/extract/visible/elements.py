"""Elements, and what their tags, classes and styles say of the text inside."""

import re
from enum import IntFlag, auto
from functools import lru_cache

from selectolax.lexbor import LexborNode

from pricedawn.formats.html.tree import RENAMED

MAX_DEPTH = 60


class Mark(IntFlag):
    PRICE = auto()
    CURRENT = auto()
    FORMER = auto()  # by its name alone: "regular" is also the only price when there is no sale
    STRUCK = auto()
    OTHER_AMOUNT = auto()
    CONDITIONAL = auto()
    ELSEWHERE = auto()  # menus, carts and other products
    OPTION = auto()
    HIDDEN = auto()
    LARGE = auto()
    DISABLED = auto()


# Developers name their classes in English the world over, with the odd word of their own.
_NAMES = {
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
}
_BY_NAME = {name: mark.value for mark, names in _NAMES.items() for name in names.split()}
_BY_TAG = {
    **dict.fromkeys(("del", "s", "strike"), Mark.STRUCK.value),
    **dict.fromkeys(("nav", "footer", "dialog"), Mark.ELSEWHERE.value),
    **dict.fromkeys(("option", "select", "label"), Mark.OPTION.value),
    **dict.fromkeys(("noscript", "textarea", "title", "iframe", "script", "style"), Mark.HIDDEN.value),
    **dict.fromkeys(("h1", "h2", "h3", "big"), Mark.LARGE.value),
    "ins": Mark.CURRENT.value,
}
_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDING = re.compile(r"(?:^|\s)(?:(?:[a-z]+-)?hidden|hide|d-none)(?!\S)")
_RESPONSIVE = re.compile(r"visually|\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline)")
_NAMING_ATTRIBUTES = {"id", "itemprop", "data-testid", "data-test", "data-price-type"}
_FONT_SIZE = re.compile(r"font(?:-size)?:[^;]{0,30}?\b(?:[2-9]\d)px")


class Element:
    """`marks` is a sum of `Mark` values, kept as a plain number since flags are slow to combine."""

    __slots__ = ("_marks", "depth", "node", "parent")

    def __init__(self, node: LexborNode, parent: "Element | None") -> None:
        self.node, self.parent = node, parent
        self.depth: int = parent.depth + 1 if parent else 0
        self._marks: int | None = None

    @property
    def marks(self) -> int:
        if self._marks is None:
            tag, attributes = self.node.tag or "", self.node.attributes
            self._marks = _BY_TAG.get(tag.removeprefix(RENAMED), 0)
            if attributes and tag != "body":
                self._marks |= _class_marks((attributes.pop("class", None) or "")[:300])
                self._marks |= _attribute_marks(attributes) if attributes else 0
        return self._marks

    def lineage(self, levels: int = MAX_DEPTH) -> list["Element"]:
        """This element and those around it, from the inside out."""
        found = [self]
        while len(found) < levels and (parent := found[-1].parent):
            found.append(parent)
        return found

    def meeting(self, other: "Element") -> "Element":
        """The innermost element that holds both."""
        one = self
        while one is not other:
            if one.depth < other.depth:
                one, other = other, one
            if one.parent is None:
                break
            one = one.parent
        return one


def marks_of(elements: list[Element]) -> int:
    marks = 0
    for element in elements:
        marks |= element.marks
    return marks


@lru_cache(maxsize=4096)
def _class_marks(classes: str) -> int:
    marks = 0
    names = _NAME.findall(classes) if classes.islower() else [name.lower() for name in _NAME.findall(classes)]
    for name in _BY_NAME.keys() & names:
        marks |= _BY_NAME[name]
    if "price" in classes:
        marks |= Mark.PRICE.value | (Mark.FORMER.value if "list" in names else 0)
    if ("hid" in classes or "d-none" in classes) and _HIDING.search(classes) and not _RESPONSIVE.search(classes):
        marks |= Mark.HIDDEN.value
    return marks


def _attribute_marks(attributes: dict[str, str | None]) -> int:
    marks = 0
    for name in attributes.keys() & _NAMING_ATTRIBUTES:
        if value := attributes[name]:
            marks |= _class_marks(value[:100]) & ~Mark.HIDDEN.value
    if style := attributes.get("style"):
        style = style[:500].lower()
        marks |= Mark.STRUCK.value if "line-through" in style else 0
        marks |= Mark.HIDDEN.value if "display:none" in style.replace(" ", "") else 0
        marks |= Mark.LARGE.value if _FONT_SIZE.search(style) else 0
    if "hidden" in attributes:
        marks |= Mark.HIDDEN.value
    if "disabled" in attributes:
        marks |= Mark.DISABLED.value
    return marks

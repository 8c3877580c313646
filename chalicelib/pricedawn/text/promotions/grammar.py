"""Which promotion a short text states.

The patterns read the form that `plain_text.py` gives a text. In them `<take>` is any phrase of the list "take" in
`words/`, `#2` is an ordinal, and `\\|` is the end of a clause.
"""

import re
from collections.abc import Callable
from decimal import Decimal

from pricedawn.model.frozen import replace
from pricedawn.model.other_prices import PriceKind
from pricedawn.text.promotions.plain_text import PlainText, count_of, pattern, plain_text_of
from pricedawn.text.promotions.terms import Form, Promotion

MAX_TEXT = 200  # characters. A longer text is prose.
_MOST_TAKEN = 12  # in "12x10"
_HALF = Decimal(50)
_ALL = Decimal(100)
# The first that a text names is its condition: "socios pagando con tarjeta" needs the card.
_CONDITIONS_IN_ORDER = (PriceKind.COUPON, PriceKind.CARD, PriceKind.MEMBER, PriceKind.PAYMENT)

_DIGIT = re.compile(r"\d")

_UNITS = "(?: <alike>)?(?: <unit>)?(?: <alike>)?"
_DISCOUNT = "(?:<percent>(?: <off>)?|(?P<half><half>)|(?P<free><free>))"
_SOME_QUANTITY = r"#\d|<two_for_one>|<count>(?! %)"  # each form for several units has one of these
_TAKE_AND_PAY = (
    rf"(?:<take>|<buy>) (?P<take><count>){_UNITS}(?: <and>| \|)?(?: <just>)? <pay>(?: <just>)? (?P<pay><count>)",
    rf"(?:<pay>|<buy>)(?: <just>)? (?P<pay><count>){_UNITS}(?: <and>| \|)? <take> (?P<take><count>)",
    rf"(?P<take><count>){_UNITS} <for> (?P<pay><count>)",
)
_TIMES = r"(?P<take>\d\d?) x (?P<pay>\d\d?)"
_BUY_AND_GET = (
    rf"(?:<buy>|<take>) (?P<bought><count>){_UNITS}(?: <and>| \|)? (?:<get>|<take>) "
    rf"(?P<more><count>|<another>){_UNITS}(?: <at>)? {_DISCOUNT}",
    r"(?P<bought>\d) \+ (?P<more>\d) (?P<free><free>)",
    rf"<buy> (?P<bought><count>){_UNITS}(?: <and>)? (?:<get> (?P<more><count>)|<take> <another>)$",
    r"<buy> (?P<bought><count>)(?: \|)? <get> <another>$",
    rf"<buy> (?P<bought><count>){_UNITS}(?: <and>| \|)? (?P<free><give>) (?:<the> #\d|<another>)",
    r"b (?P<bought>\d) g (?P<more>\d) (?P<free><free>)",
    rf"<two_for_one>(?: \|)?(?: {_DISCOUNT})?",
)
_NTH_UNIT = (
    rf"(?P<nth>#\d){_UNITS}(?: <at>)? {_DISCOUNT}",
    rf"{_DISCOUNT}(?: <on>)?(?: <the>)? (?P<nth>#\d){_UNITS}",
    rf"(?:<buy>|<take>) (?P<nth><count>){_UNITS}(?: <and>| \|)?(?: <get>)? <cheapest>(?: <at>)? {_DISCOUNT}",
    r"(?P<nth>#\d) <unit>(?: <at>)(?: <just>)? (?P<amount><amount>)(?! <off>(?!\S))",
)
_TOTAL = rf"(?P<take><count>){_UNITS} (?:x|<for>|/)(?: <just>)? (?P<amount><amount>)"
_AFTER_A_QUANTITY = (
    r"[-|]|\d\S* %|<amount>|<unit>|<at>|<and>|<the>|<get>|<pay>|<save>|<price>|<each>|<alike>"  # no other goods
)
_QUANTITY = (
    rf"(?P<least><count>){_UNITS} (?:<or_more>|\+(?! \d)){_UNITS}",
    rf"(?:<buy>|<take>)(?: <at_least>)? (?P<least><count>)(?=$| (?:{_AFTER_A_QUANTITY})(?!\S))",
    r"<at_least>(?: \|)? (?P<least><count>) <unit>",
    r"<more_than> (?P<under><count>) <unit>",
    r"(?P<least>\d+) (?:-|<at>) \d+ <unit>",
    r"<each> <for> (?P<least><count>) <unit>",
)
_AMOUNT_OFF = (r"(?:<save>|-) (?P<amount><amount>)", r"(?P<amount><amount>) <off>")
_OTHER_AMOUNT = (
    r"(?:<fee>|<credit>|<other_goods>|<over>)(?: <at>| of)? <amount>|<invitation>(?: \S+){0,2} <for> <amount>"
)
_ANY_DISCOUNT = r"<percent> <off>|<save>(?: <the>| un)? \d\S* %|- \d\S* %"
# What may follow "3x2". Any other word makes it a size, or a gift of something else.
_CLAUSE_GOES_ON = r"\||<on>|<at>|<promotion>|<combinable>|<condition>|<credit>|<buy>|<take>|<pay>|<amount>|<off>|<free>"
_MAKES_A_SIZE = r"<measure>|x|/|\"|'|%"


def read_promotion(text: str, currency: str | None = None, *, is_promotion: bool = False) -> Promotion | None:
    """Give the promotion that a text states, or None. `hints.py` tells which of many texts are worth reading.

    `is_promotion` says that the text is known to name one, so that "4x2" among unknown words is no size.
    """
    label = " ".join(text[: MAX_TEXT * 2].split())
    if len(label) > MAX_TEXT:
        return None
    plain = plain_text_of(label, currency)
    promotion = _read(plain, is_promotion=is_promotion or bool(plain.find("<promotion>")))
    if promotion is None:
        return None
    return replace(promotion, label=label)


def names_any_card(text: str) -> bool:
    """Whether a price's label is such as "con tarjeta de crédito", which names no shop's or bank's own card."""
    return bool(plain_text_of(text, None).find(r"^(?:(?:<any_card>|<amount>|\||/)(?: |$))+$"))


def names_a_size(label: str) -> bool:
    """Whether a label is such as "Medida" or "Color:", so that a "3x2" after it is its value."""
    plain = plain_text_of(label, None)
    return bool(plain.find("<size>")) or (label.endswith(":") and not plain.find("<promotion>"))


def _read(plain: PlainText, *, is_promotion: bool) -> Promotion | None:
    if plain.find(_OTHER_AMOUNT):
        return Promotion(form=Form.OTHER_AMOUNT)
    if plain.find("<invitation>|<other_goods>|<over>"):
        return None
    for_several = _for_several_units(plain, is_promotion=is_promotion)
    if for_several:
        promotion, found = for_several
        return _with_qualifiers(promotion, plain, found)
    if plain.find("<shipping>"):
        return _free_shipping(plain)
    if plain.find(r"<instalments>|\d+ x(?: de)? <amount>"):
        return _instalments(plain)
    return _for_a_condition(plain)


def _for_several_units(plain: PlainText, *, is_promotion: bool) -> tuple[Promotion, re.Match[str]] | None:
    """Read the forms that name their own quantity, such as "3x2" and "2da al 70%"."""
    if not plain.find(_SOME_QUANTITY):
        return None
    readers: list[tuple[tuple[str, ...], Callable[[PlainText, re.Match[str]], Promotion | None]]] = [
        (_NTH_UNIT, _nth_unit),
        (_BUY_AND_GET, _buy_and_get),
        ((*_TAKE_AND_PAY, _TIMES), _take_and_pay),
        ((_TOTAL,), _total),
    ]
    for templates, reader in readers:
        for template in templates:
            found = plain.find(template)
            if not found:
                continue
            if reader is _take_and_pay and not _reads_as_a_promotion(plain, found, is_promotion=is_promotion):
                continue
            promotion = reader(plain, found)
            if promotion:
                return promotion, found
    return None


def _reads_as_a_promotion(plain: PlainText, found: re.Match[str], *, is_promotion: bool) -> bool:
    """Whether "3x2" stands as a promotion does, and not as in "2x1 l", "3x2x1" or "tracción 4x2"."""
    before = plain.text[: found.start()].rpartition("|")[2].strip()
    after = plain.text[found.end() :].strip()
    if pattern(_MAKES_A_SIZE).match(after) or pattern(r"(?:x|<pack>)$").search(before):
        return False
    if is_promotion or pattern("<pay>|<buy>|<take>").match(found[0]):
        return True
    opens_clause = not before or pattern(r"(?:<up_to>|<take>|<buy>|<amount>)$|<condition>").search(before)
    return bool(opens_clause) and _ends_its_clause(plain, found)


def _ends_its_clause(plain: PlainText, found: re.Match[str]) -> bool:
    after = plain.text[found.end() :].strip()
    return not after or bool(pattern(_CLAUSE_GOES_ON).match(after))


def _take_and_pay(plain: PlainText, found: re.Match[str]) -> Promotion | None:
    taken = count_of(found["take"])
    paid = count_of(found["pay"])
    if not paid < taken <= min(_MOST_TAKEN, paid * 3):
        return None
    return Promotion(form=Form.SHARE, min_quantity=taken, share=Decimal(paid) / taken)


def _buy_and_get(plain: PlainText, found: re.Match[str]) -> Promotion | None:
    parts = found.groupdict()
    bought = count_of(parts.get("bought") or "1")
    more = 1
    if parts.get("more") and not pattern("<another>").match(parts["more"]):
        more = count_of(parts["more"])
    if not parts.get("bought") and plain.find("<percent>") and not parts["percent"]:
        return Promotion(form=Form.UNCLEAR)  # a "BOGO" whose terms are in words that we don't know
    if parts.get("free") and not _ends_its_clause(plain, found):
        return Promotion(form=Form.UNCLEAR)  # as in "buy 2, get 1 free mug"
    return _some_units_off(quantity=bought + more, discounted=more, percent=_percent_off(found))


def _nth_unit(plain: PlainText, found: re.Match[str]) -> Promotion | None:
    quantity = count_of(found["nth"])
    parts = found.groupdict()
    if parts.get("amount"):
        return Promotion(form=Form.LAST_UNIT_PRICE, min_quantity=quantity, amount=plain.amount(parts["amount"]))
    if not _ends_its_clause(plain, found) and (parts["free"] or found[0].endswith(found["nth"])):
        return None  # as in "free 2nd day delivery" and "20% en segunda mano"
    if plain.find("<of_the_price>") and not parts["half"]:
        return Promotion(form=Form.UNCLEAR)
    return _some_units_off(quantity=quantity, discounted=1, percent=_percent_off(found))


def _some_units_off(*, quantity: int, discounted: int, percent: Decimal) -> Promotion | None:
    if not 0 < discounted < quantity or not 0 < percent <= _ALL:
        return None
    return Promotion(form=Form.SHARE, min_quantity=quantity, share=1 - discounted * percent / _ALL / quantity)


def _percent_off(found: re.Match[str]) -> Decimal:
    parts = found.groupdict()
    if parts.get("percent"):
        return Decimal(parts["percent"].replace(",", "."))
    return _HALF if parts.get("half") else _ALL


def _total(plain: PlainText, found: re.Match[str]) -> Promotion | None:
    quantity = count_of(found["take"])
    before = plain.text[: found.start()].strip()
    if quantity < 2 or plain.find("<instalments>|<shipping>") or pattern(r"<pack>(?: <on>| of| x)?$").search(before):
        return None
    form = Form.TOTAL
    if pattern("<each>").match(plain.text[found.end() :].strip()):
        form = Form.UNIT_PRICE
    elif pattern("<save>|<off>").match(plain.text[found.end() :].strip()) and len(plain.amounts) == 1:
        form = Form.UNCLEAR
    return Promotion(form=form, min_quantity=quantity, amount=plain.amount(found["amount"]))


def _for_a_condition(plain: PlainText) -> Promotion | None:
    """Read a price, a percentage or a saving, with the quantity or the condition that stands anywhere around it."""
    quantity = _least_quantity(plain)
    if quantity == 1 and plain.find("<credit>"):
        return None  # points and cashback leave the price as it is
    figure = _price_or_discount(plain, quantity)
    if figure is None:
        needs = _condition_in(plain.text, beside_discount=False)
        if needs is None or _DIGIT.search(plain.text):
            return None
        return Promotion(form=Form.LABEL, needs=needs)
    promotion, found = figure
    promotion = _with_qualifiers(promotion, plain, found)
    savings = any(map(plain.find, _AMOUNT_OFF))  # "$90 con tarjeta, ahorras $10" has only one price
    has_several_figures = len(set(plain.amounts)) - savings > 1 or plain.text.count("%") > 1
    if promotion.kind and has_several_figures:
        return replace(promotion, form=Form.UNCLEAR)
    if promotion.form is Form.UNIT_PRICE and promotion.kind is None:
        return Promotion(form=Form.UNCLEAR) if plain.find("<trade>") else None
    return promotion


def _price_or_discount(plain: PlainText, quantity: int) -> tuple[Promotion, re.Match[str]] | None:
    """Read what a text offers: a price, or else an amount off, or else a percentage off."""
    promotion = Promotion(form=Form.SHARE, min_quantity=quantity)
    percent = plain.find("<percent>")
    if percent and _is_a_discount(plain, percent):
        promotion = replace(promotion, share=1 - _percent_off(percent) / _ALL)
    saving = next(filter(None, map(plain.find, _AMOUNT_OFF)), None)
    if saving and pattern("<price>").search(plain.text[: saving.start()]):
        saving = None  # as in "precio con descuento $60"
    amounts = pattern("<amount>").finditer(plain.text)
    prices = [found for found in amounts if not saving or found[0] != saving["amount"]]
    if prices:
        form = Form.UNIT_PRICE_OR_TOTAL if quantity > 1 and not plain.find("<each>") else Form.UNIT_PRICE
        return replace(promotion, form=form, amount=plain.amount(prices[0][0])), prices[0]
    if saving:
        form = Form.AMOUNT_OFF if quantity == 1 else Form.UNCLEAR  # it may be off each unit, or off all
        return replace(promotion, form=form, amount=plain.amount(saving["amount"])), saving
    if percent and promotion.share:
        return promotion, percent
    return None


def _is_a_discount(plain: PlainText, percent: re.Match[str]) -> bool:
    """Whether a percentage is taken off the price, and is not as in "100% cotton" or "3% de recargo"."""
    if not 0 < _percent_off(percent) < _ALL:
        return False
    if plain.find(_ANY_DISCOUNT):
        return True
    if plain.find("<surcharge>") or plain.text[: percent.start()].endswith("+ "):
        return False
    has_condition = _condition_in(plain.text, beside_discount=False) or _least_quantity(plain) > 1
    return bool(has_condition) and _ends_its_clause(plain, percent)


def _least_quantity(plain: PlainText) -> int:
    if not plain.find(r"\d+|<count>"):
        return 1
    for template in _QUANTITY:
        found = plain.find(template)
        if found and "under" in found.groupdict():
            return count_of(found["under"]) + 1
        if found:
            return count_of(found["least"])
    return 1


def _with_qualifiers(promotion: Promotion, plain: PlainText, found: re.Match[str]) -> Promotion:
    """Apply the words around a promotion: the condition that it needs, and whatever keeps it from being a price."""
    before = plain.text[: found.start()].strip()
    rest = f"{before} {plain.text[found.end() :]}"
    if pattern(r"<up_to>(?: <the>| <save>| -)?$").search(before):
        return Promotion(form=Form.CAMPAIGN)
    needs = _condition_in(rest, beside_discount=promotion.form is not Form.UNIT_PRICE)
    promotion = replace(promotion, needs=needs, names_goods=_names_goods(plain.text[found.end() :]))
    # In "2x1 | 15% con tarjeta", the card may belong to either.
    has_two_offers = needs and promotion.form is Form.SHARE and "%" in rest and not plain.find("<two_for_one>")
    is_capped = promotion.form is Form.SHARE and plain.find(r"<up_to> <amount>")
    if promotion.kind and (has_two_offers or is_capped or plain.find("<credit>|<limits>|<shipping>|<in_the_price>")):
        return replace(promotion, form=Form.UNCLEAR)
    return promotion


def _names_goods(after: str) -> bool:
    return bool(pattern(r"<on> (?!(?:<the> )?(?:#\d|<condition>|<unit>)(?!\S))\S+").search(after))


def _condition_in(text: str, *, beside_discount: bool) -> PriceKind | None:
    """Give the condition that a text names, unless it does so only to deny it, as "sin tarjeta" does."""
    if pattern("<no_condition>").search(text):
        return None
    if pattern("<debit_card>").search(text) and not pattern("<credit_card>").search(text):
        return PriceKind.PAYMENT
    loose = "<{}_discount>" if beside_discount else r"<with>(?: \S+){{0,2}} <{}_discount>"
    if pattern(loose.format(PriceKind.COUPON)).search(text) and not pattern("<denial>").search(text):
        return PriceKind.COUPON
    for template in ("<{}>", loose):
        for kind in _CONDITIONS_IN_ORDER:
            found = pattern(template.format(kind)).search(text)
            if found and not pattern(r"<denial>(?: <the>)?$").search(text[: found.start()].strip()):
                return kind
    return None


def _instalments(plain: PlainText) -> Promotion:
    if plain.find("<percent> <off>") and _condition_in(plain.text, beside_discount=True) and not plain.amounts:
        return Promotion(form=Form.UNCLEAR)  # as in "20% off y 6 cuotas con tarjeta"
    return Promotion(form=Form.INSTALMENTS, needs=_condition_in(plain.text, beside_discount=False))


def _free_shipping(plain: PlainText) -> Promotion | None:
    """Read a note on free shipping. Its threshold is in the clause that says so, and is not the one for traders."""
    if not plain.find("<free>"):
        return None
    clauses = plain.text.split("|")
    first = next(number for number, clause in enumerate(clauses) if pattern("<free>").search(clause))
    text = "|".join(clauses[first:])
    threshold = pattern(r"<amount>(?! (?:\| )?<trade>(?!\S))").search(text)
    amount = plain.amount(threshold[0]) if threshold else None
    return Promotion(form=Form.FREE_SHIPPING, needs=_condition_in(plain.text, beside_discount=False), amount=amount)

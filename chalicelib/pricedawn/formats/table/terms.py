"""A supplier's terms out of one cell or header: a discount, a quantity, a range of quantities, a lead time."""

import math
import re
from decimal import Decimal

from pricedawn.formats.table.labels import without_currency
from pricedawn.formats.table.rows import Percentage
from pricedawn.formats.table.vocabulary import means, pattern_for
from pricedawn.model.order_terms import Counted, Quantity
from pricedawn.text.tokens import without_accents

_LONGEST = 120  # characters
_PERCENT = re.compile(r"\d{1,2}(?:[.,]\d{1,4})?")
_COUNT = r"(?<![\d.,])([1-9]\d{0,2}(?:[.,]\d{3})|[1-9]\d{0,5})(?![.,]?\d)"
_MONEY_SIGN = re.compile(r"[$€£]")
_YEARS = range(1990, 2100)
_DAYS_IN = {"hours": 1 / 24, "days": 1, "weeks": 7, "months": 30}
_COUNTS_IN_WORDS = {"dozen": 12, "hundred": 100, "thousand": 1000}
_LONGEST_LEAD = 365  # days


def says(text: str, *kinds: str) -> bool:
    """Tell whether the text has a word or a phrase of one of these kinds, even against a figure, as in "48hs"."""
    return re.search(pattern_for(*kinds), _plain(text)) is not None


def percentages_in(cell: str) -> list[Decimal] | None:
    """Read "10", "10%" or a cascade such as "10+5". None if the cell holds anything else."""
    if isinstance(cell, Percentage):
        percent = abs(Decimal(cell)) * 100
        return [percent] if percent < 100 else None
    text = re.sub(rf"{pattern_for('discount')}\.?|[%\s]", "", _plain(cell)).removeprefix("-")
    steps = text.split("+")
    if not all(map(_PERCENT.fullmatch, steps)):
        return None
    return [Decimal(step.replace(",", ".")) for step in steps]


def has_percent_sign(cell: str) -> bool:
    return isinstance(cell, Percentage) or "%" in cell


def share_off(percentages: list[Decimal]) -> Decimal:
    """Give the share that a cascade takes off. Each step is off what the last one left, so 10+5 is 0.145."""
    left = Decimal(1)
    for percent in percentages:
        left *= 1 - percent / 100
    return 1 - left


def counted_in(text: str) -> Counted:
    if says(text, "one_case"):
        return Counted.CASES
    if says(text, "one_unit"):
        return Counted.UNITS
    return Counted.AS_PRICED


def range_start(text: str) -> Quantity | None:
    """Give where a range such as "1-11", "12+" or "price from 50 units" starts. None if the text says anything more."""
    text = _plain(without_currency(f"x {text}"))
    unit = rf"(?: ?({pattern_for('one_unit', 'one_case')})\.?)?"
    wordings = (
        (rf"{_COUNT} ?(?:-|–|{pattern_for('to_count')}) ?{_COUNT}{unit}", 0),
        (rf"(?:>=|≥|\+|{pattern_for('from_count')})\.? ?{_COUNT}{unit}", 0),
        (rf"{_COUNT}{unit} ?(?:\+|{pattern_for('or_more')}){unit}", 0),
        (rf"(?:>|{pattern_for('over_count')}) ?{_COUNT}{unit}", 1),
        (rf"(?:<=?|≤|{pattern_for('up_to_count')}) ?{_COUNT}{unit}", None),  # so from the first
    )
    for pattern, past_the_figure in wordings:
        found = re.search(pattern, text)
        if not found or not _says_nothing_more(f"{text[: found.start()]} {text[found.end() :]}"):
            continue
        count = int(re.sub(r"\D", "", found[1]))
        if count in _YEARS and count % 100:
            return None
        start = 1 if past_the_figure is None else count + past_the_figure
        return Quantity(start, counted_in(found[0]))
    return None


def heads_a_price(header: str) -> bool:
    """Tell whether a header says "price" and at most for what, in which currency, and with what VAT."""
    text = re.sub(rf"{pattern_for('port_follows')}.*", "", _plain(without_currency(header)))  # "FOB Ningbo"
    kinds = ("money", "around_price", "one_unit", "container", "one_case", "with_vat", "without_vat", "vat")
    is_of_money = bool(_MONEY_SIGN.search(header)) or says(text, "money")
    return is_of_money and not re.search(r"[^\W_]", re.sub(pattern_for(*kinds), "", text))


def sale_unit_in(text: str) -> str:
    """Give what a header or a note such as "Price (x100)" or "Net prices per bottle" says that a price buys, or ""."""
    price = rf"(?:{pattern_for('money', 'amounts')}|^{_MONEY_SIGN.pattern})"
    per = rf"(?:{pattern_for('per')}|/)"
    named = pattern_for("by_measure", "container", "one_unit", "one_case", *_COUNTS_IN_WORDS)
    found = re.search(rf"{price}(?: [^\s(]+){{0,2}}? ?(?:\(?{per} ?({named}|{_COUNT})|\(({named})\))", _plain(text))
    return (found[1] or found[3]) if found else ""


def quantity_in(cell: str) -> Quantity | None:
    """Read "6", "x6", "2 cases", or where a range starts."""
    found = re.fullmatch(rf"x? ?{_COUNT}(?:[.,]00?)? ?(?:{pattern_for('one_unit', 'one_case')}\.?)?", _plain(cell))
    if found:
        return Quantity(int(re.sub(r"\D", "", found[1])), counted_in(cell))
    if re.fullmatch(pattern_for("one_unit", "one_case"), _plain(cell)):
        return Quantity(1, counted_in(cell))
    return range_start(cell)


def case_size_in(cell: str) -> int | None:
    """Read a cell that holds only a case and its count: "caja 24", "cj x12", "cx c/12", "24 un"."""
    for kind, count in _COUNTS_IN_WORDS.items():
        if means(kind, cell):
            return count
    case, unit, link = pattern_for("one_case"), pattern_for("one_unit"), pattern_for("around_count")
    text = re.sub(r"x(?=\d)", " x", _plain(cell)) if not says(cell, "one_case") else _plain(cell)  # "cjx12"
    found = re.fullmatch(rf"(?:{case})?[ .:/]*(?:{link})?[ /]*{_COUNT} ?(?:{unit}\.?)?", text)
    return int(re.sub(r"\D", "", found[1])) if found else None


def lead_days_in(text: str, header: str | None = None) -> int | None:
    """Give the calendar days of "48 h", "3 to 5 working days" or "immediate". A bare figure needs its `header`."""
    plain = _plain(text)
    figures = re.findall(r"\d+(?:[.,]\d+)?", plain)
    if not figures:
        if re.fullmatch(rf"(?:{pattern_for('lead_time')}\W*)?{pattern_for('at_once')}\W*", plain):
            return 0
        return 1 if says(text, "next_day") else None
    working = pattern_for("working")
    spans = [
        float(figure.replace(",", ".")) * days
        for kind, days in _DAYS_IN.items()
        for figure in re.findall(rf"(?<![\d:.,])(\d+(?:[.,]\d+)?) ?(?:{working} )?{pattern_for(kind)}", plain)
    ]
    if not spans and header is not None and re.fullmatch(rf"\d+(?: ?(?:-|{pattern_for('to_count')}) ?\d+)?", plain):
        days_in_each = next((days for kind, days in _DAYS_IN.items() if says(header, kind)), 1)
        spans = [int(figures[-1]) * days_in_each]
    if not spans or max(spans) > _LONGEST_LEAD:
        return None
    days = math.ceil(round(max(spans), 3))
    if says(f"{text} {header or ''}", "working"):
        days += days // 5 * 2  # the weekends that it is sure to span
    return days


def _says_nothing_more(rest: str) -> bool:
    kinds = (
        "money",
        "discount",
        "one_unit",
        "one_case",
        "around_count",
        "from_count",
        "with_vat",
        "without_vat",
        "vat",
    )
    return not re.search(r"[^\W_]", re.sub(pattern_for(*kinds), "", rest))


def _plain(text: str) -> str:
    return " ".join(without_accents(text[:_LONGEST].casefold()).split()).replace("/ ", "/")

"""The least amount of a whole order, which a price list gives in its title or in a note."""

import re

from pricedawn.formats.table import labels
from pricedawn.formats.table.amounts import QUOTED_NOTE, BadCell, Notation, currency_in_cell, read_preferring_thousands
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.terms import says
from pricedawn.language.problem import Problem
from pricedawn.model.money import Money

_BETWEEN_CLAUSES = re.compile(r"[;|]|(?<!\bm[ií]n)[.,]\s|\s-\s", re.IGNORECASE)
_SIGN = r"(?:[A-Z]{0,2}\$|[€£]|\b[A-Z]{3}\b|\bUF\b|pesos|euros)"
_FIGURE = r"\d(?:[\d.,]*\d)?"
_AMOUNT = re.compile(rf"(?:{_SIGN} ?)?{_FIGURE}(?: ?{_SIGN})?")


def least_amount_of(cells: Cells, *, includes_vat: bool | None) -> Money | None:
    """Read "Minimum order: $500". Notes that give several, or no plain amount on the prices' basis, are named."""
    clauses = [clause for line in cells.table.title for clause in _BETWEEN_CLAUSES.split(line)]
    notes = [clause.strip() for clause in clauses if says(clause, "least_amount") and re.search(r"\d", clause)]
    amounts = {_amount_in(note, cells.currency, includes_vat=includes_vat) for note in notes}
    if len(amounts) == 1 and None not in amounts:
        return amounts.pop()
    for note in notes:
        cells.complain_of_column("", Problem.of("price_list.unclear_least_amount", note=note[:QUOTED_NOTE]))
    return None


def _amount_in(note: str, currency: str | None, *, includes_vat: bool | None) -> Money | None:
    has_other_vat = includes_vat is not None and labels.includes_vat(note) is (not includes_vat)
    if has_other_vat or says(note, "carriage", "one_unit", "one_case", "by_measure", "thousand"):
        return None
    written = _AMOUNT.findall(note)
    if len(written) != 1 or not re.search(_SIGN, written[0]):
        return None
    try:
        return Money(read_preferring_thousands(written[0], Notation()), currency_in_cell(written[0]) or currency)
    except BadCell:
        return None

"""What a header, a title or a cell's format says of the amounts under it: their currency, and their VAT."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from pricedawn.formats.table.amounts import QUOTED_NOTE, BadCell, currency_of_label
from pricedawn.formats.table.vocabulary import has_phrase, means
from pricedawn.model.money import currencies
from pricedawn.text.currencies import SIGNS

_WORD = re.compile(r"[^\s()\[\]:_,;*-]+")
_BETWEEN_CLAUSES = re.compile(r"[;,|]|\s(?:y|and)\s", re.IGNORECASE)
_TEXT_IN_FORMAT = re.compile(r'\[\$([^\]-]+)[^\]]*\]|"([^"]+)"|([€£])')
_BETWEEN_SENTENCES = re.compile(r"[;|]|[.,]\s")
_FIGURE = re.compile(r"\$|(?!20\d\d$)\$?\d[\d.,]*")  # but not a year
_PLUS_VAT = re.compile(r"\+\s*(iva|vat|igv)\b", re.IGNORECASE)
_LONGEST_TITLE = 300  # characters


def currency_in(header: str) -> str | None:
    """Give the currency that a header such as "Price (USD)" or "Costo US$" names."""
    for word in _WORD.findall(header)[1:]:
        currency = _currency_in_header_word(word)
        if currency:
            return currency
    return None


def without_currency(header: str) -> str:
    """Give a header without the currency that it names, and without the "in" before that."""
    words = _WORD.findall(header)
    for place, word in enumerate(words[1:], start=1):
        if _currency_in_header_word(word):
            start = place - 1 if means("in", words[place - 1]) else place
            return " ".join(words[:start] + words[place + 1 :])
    return header


@lru_cache(maxsize=256)
def currency_of_format(number_format: str) -> str | None:
    """Give the currency that a workbook's number format shows, as `[$USD] #,##0.00` does."""
    for groups in _TEXT_IN_FORMAT.findall(number_format.replace("\\", "")):
        for word in "".join(groups).split():
            currency = _currency_of_word(word)
            if currency:
                return currency
    return None


@lru_cache(maxsize=256)
def vat_note_of_format(number_format: str) -> str:
    """Give the words of a number format that say whether VAT is included, or "" if it has none."""
    text = " ".join("".join(groups).strip() for groups in _TEXT_IN_FORMAT.findall(number_format))
    return text if includes_vat(text) is not None else ""


def currencies_mentioned(lines: Sequence[str]) -> set[str]:
    """Give the currencies that a list's title or notes name, apart from those of a rate or of some other amount.

    A word such as "Euro" or "PEN" counts only beside a word for prices, since a firm or a product may be called that.
    """
    named = set()
    for clause in (clause for line in lines for clause in _BETWEEN_SENTENCES.split(line[:_LONGEST_TITLE])):
        if has_phrase(clause, "exchange"):
            continue
        words = ["", *_WORD.findall(clause.replace("=", " ")), ""]
        for before, word, after in zip(words, words[1:], words[2:], strict=False):
            is_of_an_amount = any(_FIGURE.fullmatch(other) for other in (before, after))
            is_plain = word.upper().rstrip(".") in ("USD", "EUR") or not word.isalpha()
            if is_of_an_amount and not means("in", before):
                continue
            if is_plain or has_phrase(clause, "amounts"):
                named.add(_currency_of_word(word))
    return {currency for currency in named if currency}


def currency_of_title(title: Sequence[str], *, of_costs: bool) -> str | None:
    """Give the one currency that a title such as "Prices in USD" states. "Exchange rate: USD 950" states none."""
    named = set()
    for clause in _clauses(title, of_costs=of_costs):
        words = _WORD.findall(clause)
        for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False):
            is_introduced = means("in", before) or means("amounts", before) or f"({word})" in clause
            is_a_rate = after.lstrip("$")[:1].isdigit() and not means("in", before)
            if is_introduced and not is_a_rate:
                named.add(_currency_of_word(word))
    named.discard(None)
    return named.pop() if len(named) == 1 else None


def includes_vat(label: str) -> bool | None:
    """Tell whether a header says that its amounts include VAT. None if it doesn't say."""
    if _PLUS_VAT.search(label) or has_phrase(label, "without_vat"):
        return False
    if has_phrase(label, "with_vat"):
        return True
    return None


def title_includes_vat(title: Sequence[str], *, of_costs: bool = False) -> bool | None:
    """Tell whether a title says that the prices include VAT. None if it doesn't say, or says both."""
    stated = set()
    for clause in _clauses(title, of_costs=of_costs):
        is_of_another_amount = has_phrase(clause, "least_amount") or has_phrase(clause, "charges")
        speaks_of_vat = has_phrase(clause, "vat") and not is_of_another_amount
        if has_phrase(clause, "amounts") or speaks_of_vat:  # "Casa Neto" and "Peso neto" say nothing
            stated.add(includes_vat(clause))
    stated.discard(None)
    return stated.pop() if len(stated) == 1 else None


def vat_stated(header: str, title: Sequence[str], *, of_costs: bool = False) -> tuple[bool | None, str]:
    """Tell whether a column includes VAT, by its header or else by the title. Also give the words to quote for it."""
    by_header = includes_vat(header)
    if by_header is not None:
        return by_header, header
    return title_includes_vat(title, of_costs=of_costs), " ".join(title)[:QUOTED_NOTE]


def _clauses(title: Sequence[str], *, of_costs: bool) -> Iterator[str]:
    """Give the parts of a title that bear on prices, or on costs. What it says of costs alone comes first for those."""
    clauses = [clause for cell in title for clause in _BETWEEN_CLAUSES.split(cell[:_LONGEST_TITLE])]
    about_costs = [clause for clause in clauses if has_phrase(clause, "costs")]
    if of_costs and about_costs:
        return iter(about_costs)
    return (clause for clause in clauses if clause not in about_costs)


def _currency_in_header_word(word: str) -> str | None:
    for letters in re.findall(r"[^\W\d_]+", word):  # "USD/unit"
        if letters in currencies():
            return str(letters)
    return _currency_of_word(word)


def _currency_of_word(word: str) -> str | None:
    """Read a sign or a well-known code. Rare codes are words too, such as ALL and TOP."""
    word = word.rstrip(".")
    if means("us_dollars", word):
        return "USD"
    if means("euros", word):
        return "EUR"
    is_short_word = word.isalpha() and len(word) < 3 and word != "UF"
    if is_short_word or not (word in (*SIGNS, "UF") or word.upper() in ("USD", "EUR", "US$")):
        return None
    try:
        return currency_of_label(word)
    except BadCell:
        return None

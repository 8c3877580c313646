"""The words that people put in headers and cells, in every language that we know."""

import re
from functools import cache, lru_cache

from pricedawn.language.word_files import words_of_every_language
from pricedawn.text.tokens import without_accents

_WORD_OR_MINUS = re.compile(r"[^\W_]+|^-(?=\d)")  # WooCommerce writes -1 for a draft, and 1 for a published product
_NOTE = re.compile(r"\s*[(\[].*[)\]]\W*$", re.DOTALL)
_FORMULA_ERROR = re.compile(r"#[¡¿]?[A-ZÚ/0]{3,16}[!?]|#{3,}")
_LONGEST_BLANK = 9  # characters


@lru_cache(maxsize=4096)
def phrase_key(text: str) -> str:
    """Give what a header or a cell is compared by: its letters and digits, without case, accents or linking words."""
    plain = without_accents(text.casefold()).lstrip("'")
    linking_words = _word_lists("values")["linking"]
    return "".join(word for word in _WORD_OR_MINUS.findall(plain) if word not in linking_words)


def without_note(header: str) -> str:
    """Give a header without what follows it in brackets, such as a currency."""
    return _NOTE.sub("", header)


def column_names() -> dict[str, list[str]]:
    """Give the headers that stand for each field, the likeliest first."""
    return _word_lists("columns")


@cache
def supplier_column_names() -> dict[str, list[str]]:
    """Give the headers of each field in a supplier's price list, which has more of both."""
    common, own = column_names(), _word_lists("supplier_columns")
    return {field: [*common.get(field, ()), *own.get(field, ())] for field in common | own}


@cache
def pattern_for(*kinds: str) -> str:
    """Give a pattern for any whole word or phrase of these kinds, in text with no capitals or accents."""
    words = {without_accents(word) for kind in kinds for word in _word_lists("values")[kind]}
    longest_first = sorted(words, key=lambda word: (-len(word), word))
    return rf"(?<![a-z])(?:{'|'.join(map(re.escape, longest_first))})(?![a-z])"


def means(kind: str, cell: str) -> bool:
    """Tell whether the cell is one of the words listed under `kind`."""
    return phrase_key(cell) in _keys_of(kind)


def has_phrase(text: str, kind: str) -> bool:
    """Tell whether up to four words in a row of the text are a phrase listed under `kind`."""
    words = _WORD_OR_MINUS.findall(text)
    for start in range(len(words)):
        for length in (1, 2, 3, 4):
            if means(kind, " ".join(words[start : start + length])):
                return True
    return False


def is_formula_error(cell: str) -> bool:
    """Tell whether the cell holds what a spreadsheet writes for a broken formula, such as #REF! or #¡VALOR!."""
    return cell.startswith("#") and _FORMULA_ERROR.fullmatch(cell) is not None


def is_blank(cell: str) -> bool:
    """Tell whether the cell is empty, a dash, or a word such as N/A."""
    if len(cell) > _LONGEST_BLANK:
        return False
    return not cell.strip("-–—?") or cell.lower() in _word_lists("values")["blank"]


@cache
def _keys_of(kind: str) -> frozenset[str]:
    return frozenset(map(phrase_key, _word_lists("values")[kind]))


@cache
def _word_lists(section: str) -> dict[str, list[str]]:
    """Merge every language's lists. A word comes as far down the merged list as it is in its own."""
    ranked: dict[str, list[tuple[float, str]]] = {}
    for word_file in words_of_every_language(__package__):
        for name, words in word_file.get(section, {}).items():
            for place, word in enumerate(words):
                ranked.setdefault(name, []).append((place / len(words), word))
    merged = {}
    for name, ranks_and_words in ranked.items():
        ranks_and_words.sort(key=lambda rank_and_word: rank_and_word[0])
        merged[name] = [word for _, word in ranks_and_words]
    return merged

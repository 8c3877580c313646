"""A wholesaler's case, out of a title."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from pricedawn.language.word_files import words_of_every_language
from pricedawn.text.tokens import fold
from pricedawn.text.units import Dimension, take_sizes

_MAX_TITLE = 300  # characters
_DOZEN = 12
_CONTENTS = {Dimension.VOLUME, Dimension.MASS, Dimension.OUNCES}
_LEFT_OVER_PUNCTUATION = re.compile(r"[(\[]\s*[)\]]|^\W+|[\s,/|:-]+$")
_COUNT = r"([1-9][0-9]{0,3})(?![0-9]|[.,/][0-9])"
_TIMES = r" ?x ?(?=[0-9])"
_NOT_INSIDE_A_WORD = r"(?<![\w.,])"


@dataclass(frozen=True, slots=True)
class Case:
    units: int
    unit_title: str  # the title without the words about the case, folded


@lru_cache(maxsize=100_000)
def case_in(title: str) -> Case | None:
    """Find the case that a title speaks of, such as "box of 12".

    It may still be what shoppers buy, as a six-pack is: only the other side of a match can tell.
    """
    text = fold(title[:_MAX_TITLE])
    named_cases = _cases_found(_named_case_pattern(), text)
    if named_cases:
        return named_cases[-1]  # the outer packing comes last
    # With no word for a case, "X6" may be a model and "40 units" the contents, unless the title has other contents.
    for case in reversed(_cases_found(_bare_count_pattern(), text)):
        sizes, _ = take_sizes(case.unit_title)
        if not _CONTENTS.isdisjoint(sizes.measures):
            return case
    return None


def _cases_found(pattern: re.Pattern[str], text: str) -> list[Case]:
    cases = []
    for found in pattern.finditer(text):
        units = _DOZEN  # the only wording with no figure
        if found.lastindex:
            units = int(found[found.lastindex])
        rest = f"{text[: found.start()]} {text[found.end() :]}"
        unit_title = " ".join(_LEFT_OVER_PUNCTUATION.sub("", rest).split())
        if units > 1 and unit_title and not _is_a_size(found, text):
            cases.append(Case(units, unit_title))
    return cases


def _is_a_size(found: re.Match[str], text: str) -> bool:
    """Tell whether the figure says what one unit holds, as in "caja de 500 g" and "box of 20 bags"."""
    figure = found.lastindex
    if not figure or found.end(figure) != found.end():
        return False
    _, without_sizes = take_sizes(text[found.start(figure) :])
    return not without_sizes.startswith(found[figure])


@cache
def _named_case_pattern() -> re.Pattern[str]:
    container = _any_word_for("containers")
    of = _any_word_for("of")
    units = _units_pattern()
    wordings = (
        rf"\b{container}\.? ?(?:{of} |x ?|c?/ ?){_COUNT}(?:{units}|{_TIMES}|\b)",  # box of 12
        rf"\b{container}\.?:? ?{_COUNT}(?:{units}|{_TIMES})",  # box 12 units
        rf"\b{_any_word_for('counted_containers')}\.?:? ?{_COUNT}(?=\W*$)",  # carton 24
        rf"\bpack ?{_COUNT}\b",  # pack 6
        rf"{_NOT_INSIDE_A_WORD}{_COUNT}(?:[ -]?pack|(?:{units})? ?(?:/|per |por |x ) ?{container})\b",  # 12 per box
        rf"\b(?:{of} |x ?)?{_any_word_for('dozen')}\b",
    )
    return re.compile("|".join(wordings))


@cache
def _bare_count_pattern() -> re.Pattern[str]:
    units = _units_pattern()
    wordings = (
        rf"{_NOT_INSIDE_A_WORD}{_COUNT}{_TIMES}(?=[0-9.,]+ ?(?:ml|cc|l|lt|g|gr|kg|oz)\b)",  # 12 x 330 ml
        rf"(?:{_NOT_INSIDE_A_WORD}|(?<=ml)|(?<=[0-9]g))(?<![0-9] )x ?{_COUNT}(?:{units}|(?=\W*$))",  # 330 ml x 12
        rf"{_NOT_INSIDE_A_WORD}{_COUNT}{units}",  # 12 cans
    )
    return re.compile("|".join(wordings))


def _units_pattern() -> str:
    return rf" ?{_any_word_for('units')}\b\.?"


def _any_word_for(kind: str) -> str:
    """Give a pattern for the words of one list in `case_words/`, in every language."""
    words = {word for language in words_of_every_language(__package__, "case_words") for word in language[kind]}
    longest_first = sorted(words, key=len, reverse=True)
    return f"(?:{'|'.join(longest_first)})"

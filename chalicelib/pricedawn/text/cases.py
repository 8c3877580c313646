"""A wholesaler's case, out of a title."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from pricedawn.text.tokens import fold
from pricedawn.text.units import Dimension, take_sizes

_CONTENTS = {Dimension.VOLUME, Dimension.MASS, Dimension.OUNCES}
_LEFT_OVER = re.compile(r"[(\[]\s*[)\]]|^\W+|[\s,/|:-]+$")


@dataclass(frozen=True, slots=True)
class Case:
    units: int
    unit_title: str  # the title without the words about the case, folded


@lru_cache(maxsize=100_000)
def case_in(title: str) -> Case | None:
    """It may still be what shoppers buy, as a six-pack is: only the other side of a match can tell."""
    text = fold(title[:300])
    named, counted = _patterns()
    for pattern in (named, counted):
        for found in reversed(list(pattern.finditer(text))):  # the outer packing comes last
            units = int(next(filter(None, found.groups()), 12))
            rest = " ".join(_LEFT_OVER.sub("", f"{text[: found.start()]} {text[found.end() :]}").split())
            if units < 2 or not rest or _is_a_size(found, text):
                continue
            # With no word for a case, "X6" may be a model and "40 units" the contents, unless the title has others.
            if pattern is named or not _CONTENTS.isdisjoint(take_sizes(rest)[0].measures):
                return Case(units, rest)
    return None


def _is_a_size(found: re.Match[str], text: str) -> bool:
    """ "Caja de 500 g" and "box of 20 bags" say what one unit holds."""
    if not found.lastindex or found.end(found.lastindex) != found.end():
        return False
    following = text[found.start(found.lastindex) :]
    return not take_sizes(following)[1].startswith(found[found.lastindex])


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    languages = [tomllib.loads(file.read_text("utf-8")) for file in (files(__package__) / "case_words").iterdir()]
    container, of, units, dozen = (
        f"(?:{'|'.join(sorted({word for words in languages for word in words[kind]}, key=len, reverse=True))})"
        for kind in ("containers", "of", "units", "dozen")
    )
    count, each = r"([1-9][0-9]{0,3})(?![0-9]|[.,/][0-9])", rf" ?{units}\b\.?"
    times = r" ?x ?(?=[0-9])"
    named = (
        rf"\b{container}\.? ?(?:{of} |x ?|/ ?){count}(?:{each}|{times}|\b)",
        rf"\b{container}\.?:? ?{count}(?:{each}|{times})",
        rf"\bpack ?{count}\b",
        rf"(?<![\w.,]){count}(?:[ -]?pack|(?:{each})? ?(?:/|per |por |x ) ?{container})\b",
        rf"\b(?:{of} |x ?)?{dozen}\b",
    )
    counted = (
        rf"(?<![\w.,]){count}{times}(?=[0-9.,]+ ?(?:ml|cc|l|lt|g|gr|kg|oz)\b)",
        rf"(?:(?<![\w.,])|(?<=ml)|(?<=[0-9]g))(?<![0-9] )x ?{count}(?:{each}|(?=\W*$))",
        rf"(?<![\w.,]){count}{each}",
    )
    return re.compile("|".join(named)), re.compile("|".join(counted))

"""The words of searches and of trend files, in every language that we know."""

import re
import unicodedata
from functools import cache

from pricedawn.language.word_files import words_of_every_language

_ACCENTS_AND_APOSTROPHES = re.compile("[\u0300-\u036f]|['’]s\\b|['’&]")
_WORD = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)?")
_PLURAL = re.compile(r"(?<=\w{3})(?:es|(?<!s)s|e)$")  # a last "e" goes too, so that "perfume" meets "perfumes"


def words_of(text: str) -> list[str]:
    """Split a text into words without case, accents or plurals. "100ml" is two words."""
    plain = _ACCENTS_AND_APOSTROPHES.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return [_PLURAL.sub("", word).replace(",", ".") for word in _WORD.findall(plain)]


@cache
def phrases(section: str) -> dict[str, frozenset[str]]:
    """Give a section's lists by name, with the phrases of all languages together, each as `words_of` writes it."""
    merged: dict[str, frozenset[str]] = {}
    for language in words_of_every_language(__package__):
        for name, listed in language[section].items():
            merged[name] = merged.get(name, frozenset()) | {" ".join(words_of(phrase)) for phrase in listed}
    return merged

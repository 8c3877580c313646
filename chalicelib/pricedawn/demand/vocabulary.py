"""The words of searches and of trend files, in every language that we know."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files

_ACCENTS = re.compile("[\u0300-\u036f]|['’]s\\b|['’&]")
_WORD = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)?")
_PLURAL = re.compile(r"(?<=\w{3})(?:es|(?<!s)s|e)$")  # a last "e" goes too, so that "perfume" meets "perfumes"


def words_of(text: str) -> list[str]:
    """Without case, accents or plurals, and with "100ml" as two words."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return [_PLURAL.sub("", word).replace(",", ".") for word in _WORD.findall(plain)]


@cache
def phrases(section: str) -> dict[str, frozenset[str]]:
    """A section's lists by name, each phrase as `words_of` gives it."""
    merged: dict[str, frozenset[str]] = {}
    for file in files(__package__).joinpath("words").iterdir():
        for name, listed in tomllib.loads(file.read_text(encoding="utf-8"))[section].items():
            merged[name] = merged.get(name, frozenset()) | {" ".join(words_of(phrase)) for phrase in listed}
    return merged

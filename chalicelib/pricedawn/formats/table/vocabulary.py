"""The words that people put in headers and cells, in every language that we know."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

_LINKING_WORDS = {"de", "del"}


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Text without its case, accents, spacing and punctuation."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return "".join(word for word in re.findall(r"[^\W_]+|^-(?=\d)", letters.lstrip("'")) if word not in _LINKING_WORDS)


@cache
def _lists(section: str) -> dict[str, list[str]]:
    """Every language's lists as one, with each word as far down as it is in its own."""
    merged: dict[str, list[tuple[float, str]]] = {}
    for file in sorted(files(__package__).joinpath("words").iterdir(), key=lambda file: file.name):
        for name, words in tomllib.loads(file.read_text(encoding="utf-8"))[section].items():
            merged.setdefault(name, []).extend((place / len(words), word) for place, word in enumerate(words))
    return {name: [word for _, word in sorted(words, key=lambda pair: pair[0])] for name, words in merged.items()}


def column_names() -> dict[str, list[str]]:
    """The headers that stand for each field, the likeliest first."""
    return _lists("columns")


@cache
def _folded(kind: str) -> frozenset[str]:
    return frozenset(map(fold, _lists("values")[kind]))


def means(kind: str, cell: str) -> bool:
    """Whether the cell is one of the words listed under `kind`."""
    return fold(cell) in _folded(kind)


def is_blank(cell: str) -> bool:
    """Empty, a dash, or a word such as N/A."""
    return len(cell) < 10 and (not cell.strip("-–—?") or cell.lower() in _lists("values")["blank"])

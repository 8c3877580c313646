"""The words in which two titles differ."""

import re

from pricedawn.text.names import name_key

_WORD = re.compile(r"(\d+(?:[.,]\d+)?|[^\W\d_]+)")


def words_against(title: str, other: str) -> list[tuple[str, bool]]:
    """The title in pieces, each with whether the other title lacks it."""
    known = set(map(_key, _WORD.findall(other)))
    pieces = _WORD.split(title)  # words at the odd places
    return [(piece, bool(known and place % 2 and _key(piece) not in known)) for place, piece in enumerate(pieces)]


def _key(word: str) -> str:
    return word.replace(",", ".") if word[0].isdigit() else name_key(word)

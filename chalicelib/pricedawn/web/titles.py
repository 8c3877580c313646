"""The words in which two titles differ."""

import re

from pricedawn.text.names import name_key

_WORD_OR_NUMBER = re.compile(r"(\d+(?:[.,]\d+)?|[^\W\d_]+)")


def title_pieces(title: str, other_title: str, brand: str | None = None) -> list[tuple[str, bool]]:
    """Split the title into words and what lies between them. Each piece comes with whether to mark it.

    A word is marked if the other title lacks it, unless it is in `brand`, the other side's. Against an empty title,
    nothing is marked.
    """
    other_words = {_word_key(word) for word in _WORD_OR_NUMBER.findall(other_title)}
    if other_words and brand:
        other_words.update(_word_key(word) for word in _WORD_OR_NUMBER.findall(brand))
    pieces = []
    for piece in _WORD_OR_NUMBER.split(title):
        is_word = bool(_WORD_OR_NUMBER.fullmatch(piece))
        differs = is_word and bool(other_words) and _word_key(piece) not in other_words
        pieces.append((piece, differs))
    return pieces


def _word_key(word: str) -> str:
    if word[0].isdigit():
        return word.replace(",", ".")
    return name_key(word)

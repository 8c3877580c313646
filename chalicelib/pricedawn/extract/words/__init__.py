"""The words that shops put beside prices, one file for each language.

All languages are tried at once, since pages mix them and often name the wrong one. Case and accents are overlooked.
"""

import re
import tomllib
import unicodedata
from enum import StrEnum
from functools import cache
from importlib.resources import files

_WORD = re.compile(r"[^\W\d_]+|\d+|[#/+%]")
_ASCII_WORD = re.compile(r"[a-z]+|[0-9]+|[#/+%]")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")


class Cue(StrEnum):
    """The keys of a word file."""

    BUY = "buy"
    IN_STOCK = "in_stock"
    SOLD_OUT = "sold_out"
    NOT_FOUND = "not_found"
    SEARCH = "search"  # in the heading of a page of results
    LISTING = "listing"  # the controls of a list of products
    RELATED = "related"  # a heading above other products
    CODE = "code"  # the label of the shop's own code for a product
    # Before an amount:
    PRICE = "price"
    CURRENT = "current"
    FORMER = "former"
    FROM = "from"
    OTHER_AMOUNT = "other_amount"  # shipping, a saving, a threshold, an estimate
    FREE = "free"
    # After an amount:
    OTHER_AMOUNT_AFTER = "other_amount_after"
    UPWARDS = "upwards"
    PER_MEASURE = "per_measure"
    SPREAD = "spread"  # before the number of instalments in which the amount can be paid
    # On either side:
    CONDITIONAL = "conditional"  # members, cards, coupons, instalments and quantities
    NET = "net"


def tokens(text: str) -> tuple[str, ...]:
    text = text.casefold()
    if text.isascii():
        return tuple(_ASCII_WORD.findall(text))
    return tuple(_WORD.findall(_ACCENTS.sub("", unicodedata.normalize("NFKD", text))))


def cues_in(text: str, *, leading: bool = False) -> set[Cue]:
    """The cues that stand in a short text, or only those that it starts with."""
    by_first_word, unspaced = _phrases()
    words, found = tokens(text), set()
    for position, word in () if by_first_word.keys().isdisjoint(words) else enumerate(words[:1] if leading else words):
        if word not in by_first_word:
            continue
        for phrase, cue in by_first_word[word]:
            if words[position : position + len(phrase)] == phrase:
                found.add(cue)
    if not text.isascii() and _UNSPACED.search(text):
        phrases = (pair for letter in unspaced.keys() & text for pair in unspaced[letter])
        found.update(cue for phrase, cue in phrases if phrase in (text[: len(phrase) + 2] if leading else text))
    return found


def is_only(text: str, cue: Cue) -> bool:
    """Whether the text is such a phrase and no more."""
    words = tokens(text)
    return bool(words) and ((words, cue) in _phrases()[0].get(words[0], ()))


@cache
def _phrases() -> tuple[dict[str, list[tuple[tuple[str, ...], Cue]]], dict[str, list[tuple[str, Cue]]]]:
    """By first word; and by first letter, those of scripts that have no spaces."""
    by_first_word: dict[str, list[tuple[tuple[str, ...], Cue]]] = {}
    unspaced: dict[str, list[tuple[str, Cue]]] = {}
    for file in files(__package__).iterdir():
        lists = tomllib.loads(file.read_text(encoding="utf-8")) if file.name.endswith(".toml") else {}
        for key, phrases in lists.items():
            for phrase in map(str.strip, phrases.split(",")):
                by_first_word.setdefault(tokens(phrase)[0], []).append((tokens(phrase), Cue(key)))
                if _UNSPACED.search(phrase):
                    unspaced.setdefault(phrase[0], []).append((phrase, Cue(key)))
    return by_first_word, unspaced

"""The words that shops put beside prices, one file for each language.

All languages are tried at once, since pages mix them and often name the wrong one. Case and accents are overlooked.
"""

import re
import unicodedata
from collections.abc import Iterator
from enum import StrEnum
from functools import cache, partial

from stringzilla import contains, utf8_uncased_fold

from pricedawn.language.word_files import words_of_every_language
from pricedawn.text.promotions.plain_text import condition_phrases

_WORD = re.compile(r"[^\W\d_]+|\d+|[#/+%]")
_ASCII_WORD = re.compile(r"[a-z]+|[0-9]+|[#/+%]")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")


class Cue(StrEnum):
    """What a phrase on a page tells us. These are the keys of a word file."""

    BUY = "buy"
    IN_STOCK = "in_stock"
    SOLD_OUT = "sold_out"
    PREORDER = "preorder"  # after a stock label
    NOT_FOUND = "not_found"
    SEARCH = "search"  # in the heading of a page of results
    LISTING = "listing"  # the controls of a list of products
    NEXT_PAGE = "next_page"  # the whole text of a link to a list's next page
    NO_CATEGORY = "no_category"  # a step of an address that leads to no products, such as "contact"
    RELATED = "related"  # a heading above other products
    CODE = "code"  # the label of the shop's own code for a product
    BRAND = "brand"  # the label of a product's brand
    STOCK_LABEL = "stock_label"  # as in "Availability: sold out"
    STOCK_FILLER = "stock_filler"  # words that add nothing to a stock note, as in "Sorry, this item is sold out"
    THIS_PRODUCT = "this_product"  # the subject of a stock note that is a whole sentence
    PARTLY = "partly"  # makes such a sentence one about a place, a size or a possibility
    PICKUP = "pickup"  # a stock note after these is about one branch, one way of delivery or one size
    NET_NOTE = "net_note"  # a line of its own which says that the page's prices lack tax
    # Before an amount:
    PRICE = "price"
    CURRENT = "current"
    FORMER = "former"
    REGULAR = "regular"  # a former price beside a sale, but the one for everyone beside a conditional price
    FROM = "from"
    OTHER_AMOUNT = "other_amount"  # shipping, a saving, a threshold, an estimate
    FREE = "free"
    REQUIRES = "requires"  # starts a label that names a condition, even one unknown to us, as in "with Faro Pay"
    # After an amount:
    OTHER_AMOUNT_AFTER = "other_amount_after"
    UPWARDS = "upwards"
    PER_MEASURE = "per_measure"
    SPREAD = "spread"  # before the number of instalments in which the amount can be paid
    MEANS = "means"  # starts a phrase that may name a condition further on, as in "when you pay with our card"
    ONLY = "only"  # limits the price to a condition, in a note under it
    # On either side:
    FOR_EVERYONE = "for_everyone"  # sets a price apart from a conditional one
    GROSS = "gross"  # with tax
    CONDITIONAL = "conditional"  # instalments and quantities, and each condition that promotions name
    NET = "net"


def tokens(text: str) -> tuple[str, ...]:
    """Split a text into words, numbers and a few signs, in lower case and without accents."""
    text = text.casefold()
    if text.isascii():
        return tuple(_ASCII_WORD.findall(text))
    without_accents = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return tuple(_WORD.findall(without_accents))


def cues_in(text: str, *, leading: bool = False) -> set[Cue]:
    """Return the cues that stand in a short text, or only those that it starts with."""
    lengths = _phrase_lengths_by_first_word()
    words = tokens(text)
    cues: set[Cue] = set()
    for position, word in enumerate(words[:1] if leading else words):
        if word not in lengths:
            continue
        phrases = _cues_by_phrase()
        for length in lengths[word]:
            phrase = words[position : position + length]
            if phrase in phrases:
                cues |= phrases[phrase]
    if not text.isascii() and _UNSPACED.search(text):
        cues |= _unspaced_cues_in(text, leading=leading)
    return cues


def is_only(text: str, cue: Cue) -> bool:
    """Whether the text is a phrase of this cue and no more."""
    return cue in _cues_by_phrase().get(tokens(text), ())


def may_hold(text: str, cue: Cue) -> bool:
    """Whether a long text has the letters of one of a cue's phrases. It is much quicker than reading each line."""
    letters = utf8_uncased_fold(text.encode(errors="replace"))  # as `casefold` does, seven times as fast
    return any(map(partial(contains, letters), _spellings(cue)))


@cache
def _spellings(cue: Cue) -> frozenset[bytes]:
    """Return a cue's phrases in lower case, with their accents and without."""
    phrases = [phrase for phrase, its_cue in _all_phrases() if its_cue == cue]
    spellings = [phrase.casefold() for phrase in phrases] + [" ".join(tokens(phrase)) for phrase in phrases]
    return frozenset(spelling.encode() for spelling in spellings)


def _unspaced_cues_in(text: str, *, leading: bool) -> set[Cue]:
    """Return the cues in Chinese, Japanese or Korean text, where a phrase may start at any letter."""
    phrases = _unspaced_phrases_by_first_letter()
    cues = set()
    for letter in phrases.keys() & text:
        for phrase, cue in phrases[letter]:
            searched = text[: len(phrase) + 2] if leading else text
            if phrase in searched:
                cues.add(cue)
    return cues


@cache
def _cues_by_phrase() -> dict[tuple[str, ...], set[Cue]]:
    cues: dict[tuple[str, ...], set[Cue]] = {}
    for phrase, cue in _all_phrases():
        cues.setdefault(tokens(phrase), set()).add(cue)
    return cues


@cache
def _phrase_lengths_by_first_word() -> dict[str, set[int]]:
    lengths: dict[str, set[int]] = {}
    for words in _cues_by_phrase():
        lengths.setdefault(words[0], set()).add(len(words))
    return lengths


@cache
def _unspaced_phrases_by_first_letter() -> dict[str, list[tuple[str, Cue]]]:
    phrases: dict[str, list[tuple[str, Cue]]] = {}
    for phrase, cue in _all_phrases():
        if _UNSPACED.search(phrase):
            phrases.setdefault(phrase[0], []).append((phrase, cue))
    return phrases


def _all_phrases() -> Iterator[tuple[str, Cue]]:
    for language in words_of_every_language("pricedawn.extract"):
        for key, phrases in language.items():
            for phrase in phrases.split(","):
                yield phrase.strip(), Cue(key)
    for phrase in condition_phrases():
        yield phrase, Cue.CONDITIONAL

"""How much of each title does the other one say?"""

import re
from dataclasses import dataclass

from rapidfuzz.distance import OSA, LCSseq

from pricedawn.match.titles.reading import TitleReading

_BARE_SIZE = re.compile("x?([0-9]{2,4})[a-z]{0,3}")
_VOWELS = frozenset("aeiou")

Weights = dict[str, float]
"""How rare each of an item's words and codes is in the market, from 0 to 1."""


@dataclass(slots=True)
class Side:
    """One title, seen from the other."""

    weight: float  # of all its words
    missing: dict[str, float]  # the words that the other lacks, with their weights
    lost: float = 0  # the sum of those

    @property
    def covered(self) -> float:
        return 1 - self.lost / self.weight if self.weight else 0


def compare_wording(
    ours: TitleReading, theirs: TitleReading, our_weights: Weights, their_weights: Weights
) -> tuple[Side, Side]:
    our_rest = {word: our_weights[word] for word in ours.said.words if word not in their_weights}
    their_rest = {word: their_weights[word] for word in theirs.said.words if word not in our_weights}
    _forgive_bare_size(our_rest, ours, theirs)
    _forgive_bare_size(their_rest, theirs, ours)
    _forgive_spacing(our_rest, theirs, their_rest)
    _forgive_spacing(their_rest, ours, our_rest)
    their_spellings = [(word, theirs.said.spelt.get(word, word)) for word in their_rest] if our_rest else []
    for first in list(our_rest):
        spelling = ours.said.spelt.get(first, first)
        for second, other in their_spellings:
            if spelling[0] == other[0] and second in their_rest and _alike(spelling, other):
                del our_rest[first], their_rest[second]
                break
    return _side(ours, our_weights, our_rest, theirs), _side(theirs, their_weights, their_rest, ours)


def _side(reading: TitleReading, weights: Weights, rest: dict[str, float], other: TitleReading) -> Side:
    if other.description:
        for word in rest:
            if len(word) > 2 and word in other.description:
                rest[word] /= 2
    if reading.fragrance:  # "Hombre" is more often the shop's aisle than a part of the name
        for word in rest.keys() & reading.said.facets.get("gender", ()):
            rest[word] /= 4
    return Side(sum(map(weights.__getitem__, set(reading.said.words))), rest, sum(rest.values()))


def _forgive_bare_size(rest: dict[str, float], reading: TitleReading, other: TitleReading) -> None:
    """Drop a number that is the other's size, with no unit or with one that we don't know."""
    if reading.numbered and (other.sizes.count or other.sizes.measures):
        for word in [word for word in rest if not word.isalpha()]:
            number = _BARE_SIZE.fullmatch(word)
            if number and int(number[1]) in other.sizes.amounts() and int(number[1]) not in reading.sizes.amounts():
                del rest[word]


def _forgive_spacing(rest: dict[str, float], other: TitleReading, other_rest: dict[str, float]) -> None:
    """Drop the words that the other has with other spaces, or that are the initials of its words."""
    for word in list(rest):
        if len(word) < 2 or word.isdigit():
            continue
        start = other.squashed.find(word)
        if start in other.joints and (start + len(word) in other.joints or len(word) > 5):
            del rest[word]
            for part in [part for part in other_rest if part in word or part.startswith(word)]:
                if part not in other.said.variants or part in word:  # "sal" does not answer "saltfree"
                    del other_rest[part]
        elif len(word) < 5 and (start := other.initials.find(word)) >= 0:
            span = other.said.stems[start : start + len(word)]
            spelt = [part for part in other_rest if other.said.spelt.get(part, part).partition(" ")[0] in span]
            if spelt and not any(part in other.said.words and part not in other_rest for part in span):
                del rest[word]
                for part in spelt:
                    del other_rest[part]


def _alike(first: str, second: str) -> bool:
    """One is the other cut short, misspelt or without its vowels."""
    short, long = (first, second) if len(first) < len(second) else (second, first)
    if len(short) < (2 if len(long) > 4 else 3) or not (short.isalpha() and long[-1].isalpha()):
        return False
    if long.startswith(short):
        return True
    slips = 2 if len(short) >= 7 and len(long) - len(short) < 2 else 1  # prednisone is not prednisolone
    if len(short) >= 5 and OSA.distance(short, long, score_cutoff=2) <= slips:
        return True
    # A stem has lost its last vowel, which "qso" and "gde" keep.
    skeleton = short.rstrip("aeo") if len(short) == 3 and short[0] not in _VOWELS else short
    return _VOWELS.isdisjoint(skeleton[1:]) and LCSseq.similarity(skeleton, long) == len(skeleton) > 1

"""Do two items carry the same model code?"""

import re
from dataclasses import dataclass

from rapidfuzz.distance import Indel, Levenshtein

from pricedawn.match.titles.reading import TitleReading
from pricedawn.match.titles.wording import Weights

_NOT_DIGITS = re.compile(r"\D+")
_NOT_ALPHANUMERIC = re.compile(r"[-/. ]")
SURE_CODE = 0.7
_FULL_LENGTH = 7  # a shorter code is more often a coincidence


@dataclass(slots=True)
class CodeEvidence:
    """Each figure is the strength of the best code of its kind, from 0 to 1."""

    same: float = 0
    partial: float = 0  # one is the other with more before or after
    described: float = 0  # one's code is in the other's description
    sibling: float = 0  # alike but for some letters, which often name a colour or a region
    other_number: float = 0  # alike but for a digit
    unanswered: int = 0  # how many of the two have codes of which the other shows nothing
    same_mpn: bool = False
    other_mpn: bool = False


def compare_codes(
    ours: TitleReading, theirs: TitleReading, our_weights: Weights, their_weights: Weights
) -> CodeEvidence:
    found = CodeEvidence()
    if not (ours.codes or theirs.codes):
        return found
    our_rest = _look_for(ours, theirs, our_weights, found)
    their_rest = _look_for(theirs, ours, their_weights, found)
    found.unanswered = (0 < len(our_rest) == len(ours.codes)) + (0 < len(their_rest) == len(theirs.codes))
    for first in our_rest:
        for second in their_rest:
            if Indel.normalized_similarity(first, second) >= 0.6 or _one_series(first, second):
                _note_likeness(first, second, min(our_weights[first], their_weights[second]), found)
    if ours.mpn and theirs.mpn:
        found.same_mpn = ours.mpn.lstrip("0") == theirs.mpn.lstrip("0")
        found.other_mpn = ours.mpn not in theirs.squashed and theirs.mpn not in ours.squashed
    return found


def _look_for(reading: TitleReading, other: TitleReading, weights: Weights, found: CodeEvidence) -> list[str]:
    """Note each code that the other item shows, and return the rest."""
    rest = []
    for code in reading.codes:
        strength = _strength(code, weights)
        start = other.squashed.find(code)
        end = start + len(code)
        spaced_otherwise = start in other.joints and end in other.joints and not _within(code, other)
        if spaced_otherwise or code in other.codes:
            found.same = max(found.same, strength)
        elif start >= 0 and (end in other.joints or not code[-1].isdigit()):
            found.partial = max(found.partial, strength)
        elif other.description and code in _NOT_ALPHANUMERIC.sub("", other.description):
            found.described = max(found.described, strength)
        elif not any(shorter in code and _ends_a_number(shorter, code) for shorter in other.codes):
            rest.append(code)
    return rest


def _strength(code: str, weights: Weights) -> float:
    return weights.get(code, 0) * min(len(code) / _FULL_LENGTH, 1)


def _within(code: str, other: TitleReading) -> bool:
    return any(code in longer for longer in other.codes)


def _ends_a_number(shorter: str, code: str) -> bool:
    return not (shorter[-1].isdigit() and code.partition(shorter)[2][:1].isdigit())


def _one_series(first: str, second: str) -> bool:
    """Catalogue numbers such as 75192 and 75375."""
    return len(first) == len(second) and first[:2] == second[:2] and (first + second).isdigit()


def _note_likeness(first: str, second: str, strength: float, found: CodeEvidence) -> None:
    our_digits, their_digits = _NOT_DIGITS.sub("", first), _NOT_DIGITS.sub("", second)
    if our_digits == their_digits:
        found.sibling = max(found.sibling, strength * Indel.normalized_similarity(first, second))
    elif Levenshtein.distance(first, second) <= 2 or first[:2] == second[:2]:
        found.other_number = max(found.other_number, strength)

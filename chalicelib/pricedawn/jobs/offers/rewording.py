"""Whether a new title still names the product that an old one named."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from math import isclose

from pricedawn.match.lexicon import Meaning, WordRole, phrases
from pricedawn.text.tokens import atoms, fold, stem
from pricedawn.text.units import Dimension, Sizes, take_sizes

_IDLE_ROLES = (WordRole.STOP, WordRole.WITH, WordRole.FOR, WordRole.FILLER)
_TELLING_ROLES = (WordRole.FORM, WordRole.ACCESSORY, WordRole.VARIANT)
_FACETS_OFTEN_LEFT_OUT = {"concentration", "gender"}
_ROUNDING = 0.03  # between a size in ounces and the same in millilitres
_MIN_RESPELLING_RATIO = 0.85
_MIN_ABBREVIATION = 3  # letters


@dataclass(frozen=True, kw_only=True)
class _TitleParts:
    sizes: Sizes
    telling: set[str]  # such as "tester" or "pro", which both titles must have or neither
    facets: dict[str, set[str]]  # such as the colour, of which a title may say nothing
    words: list[str]  # the rest, but for those that mean nothing
    spelled: list[str]  # every word as the title has it


def name_the_same_product(old_title: str, new_title: str) -> bool:
    """Whether the new title only rewords the old: it adds, drops, moves or respells words, and replaces none."""
    if old_title == new_title:
        return True
    old = _parts_of(old_title)
    new = _parts_of(new_title)
    if old.telling != new.telling or _sizes_differ(old.sizes, new.sizes):
        return False
    if any(old.facets[facet].isdisjoint(new.facets[facet]) for facet in old.facets.keys() & new.facets.keys()):
        return False
    dropped = _missing_from(old.words, new.words + new.spelled)
    added = _missing_from(new.words, old.words + old.spelled)
    # A colour or a flavour that gives way to an unknown word was replaced too.
    dropped_a_facet = old.facets.keys() - new.facets.keys() - _FACETS_OFTEN_LEFT_OUT
    added_a_facet = new.facets.keys() - old.facets.keys() - _FACETS_OFTEN_LEFT_OUT
    if (dropped and (added or added_a_facet)) or (added and dropped_a_facet):
        return False
    if old.words and new.words:
        return True
    # With no plain word on one side, only a colour, a kind or the like can tie the two.
    return old.words == new.words and old.facets == new.facets


def _parts_of(title: str) -> _TitleParts:
    sizes, rest = take_sizes(fold(title))
    telling = set()
    facets = defaultdict(set)
    words = []
    spelled = [stem(atom) for atom in atoms(rest)]
    for meaning in _meanings(spelled):
        for facet in meaning.facets:
            facets[facet].add(meaning.word)
        if meaning.role in _TELLING_ROLES:
            telling.add(meaning.word)
        elif not meaning.facets and meaning.role not in _IDLE_ROLES:
            words.append(meaning.word)
    return _TitleParts(sizes=sizes, telling=telling, facets=dict(facets), words=words, spelled=spelled)


def _meanings(stems: list[str]) -> Iterator[Meaning]:
    """Give the meaning of each known phrase, and each other word as it is."""
    place = 0
    while place < len(stems):
        first = stems[place]
        place += 1
        for rest, meaning in phrases().get(first, []):
            is_a_lone_letter = len(first) == 1 and not rest and meaning.role in _IDLE_ROLES  # as in "vitamina A"
            if stems[place : place + len(rest)] == rest and not is_a_lone_letter:
                place += len(rest)
                yield meaning
                break
        else:
            yield Meaning(WordRole.WORD, first)


def _sizes_differ(old: Sizes, new: Sizes) -> bool:
    if old.count != new.count and (old.multipack or new.multipack or (old.count and new.count)):
        return True
    shared = old.measures.keys() & new.measures.keys()
    in_ounces = Dimension.OUNCES in old.measures or Dimension.OUNCES in new.measures  # of volume or of mass
    if old.measures and new.measures and not shared and not in_ounces:
        return True
    for dimension in shared:
        fewer, more = sorted((old.measures[dimension], new.measures[dimension]), key=len)
        for measure in fewer:
            tolerance = _ROUNDING if measure.rounded or any(other.rounded for other in more) else 1e-6
            if not any(isclose(measure.amount, other.amount, rel_tol=tolerance) for other in more):
                return True
    return False


def _missing_from(words: Sequence[str], others: Sequence[str]) -> Set[str]:
    """Give the words that the others lack in any spelling."""
    run_together = {first + second for first, second in pairwise(others)}
    missing = {word for word in set(words) - set(others) - run_together if not _is_respelled(word, others)}
    for first, second in pairwise(words):
        if first + second in others:
            missing -= {first, second}
    return missing


def _is_respelled(word: str, others: Sequence[str]) -> bool:
    if not word.isalpha():
        return False
    for other in others:
        short, long = sorted((word, other), key=len)
        if len(short) >= _MIN_ABBREVIATION and long.startswith(short):
            return True
        if SequenceMatcher(None, word, other).ratio() >= _MIN_RESPELLING_RATIO:
            return True
    return False

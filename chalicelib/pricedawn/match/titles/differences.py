"""Find what two titles disagree on. `CERTAIN` in evidence.py says which of those rule a match out."""

import re
from string import ascii_lowercase

from rapidfuzz.distance import Hamming

from pricedawn.match.titles.codes import SURE_CODE, CodeEvidence
from pricedawn.match.titles.reading import Phrasing, TitleReading, read_phrasing
from pricedawn.match.titles.sizes import SizeEvidence
from pricedawn.match.titles.wording import Side
from pricedawn.model.match import Difference
from pricedawn.text.units import Dimension

NAMED_FACETS = {
    facet.value: facet for facet in (Difference.CONCENTRATION, Difference.COLOUR, Difference.FLAVOUR, Difference.GENDER)
}
_ASKED_OF_DESCRIPTIONS = ("concentration", "gender")
_NEVER_AT_ODDS = ("dispenser", "suffix", "supply")
_BESIDE_A_SCENTS_NAME = ("concentration", "gender", "dispenser", "fit")
_FORMS_IN_DESCRIPTIONS = {"tester", "decant"}
_OPENING = 80  # a description says what the thing is in its first words
_QUOTED = 0.85
_LETTERS = frozenset(ascii_lowercase)
_SHAPE = re.compile(r"[0-9.]+")


def brand_agreement(ours: TitleReading, theirs: TitleReading, our_side: Side, their_side: Side) -> tuple[bool, int]:
    """Whether either one's brand shows in the other, and how many of their brands do not."""
    if not (ours.brand or theirs.brand):
        return False, 0
    shown = [
        any(word not in side.missing or word in other.description for word in reading.brand)
        for reading, side, other in ((ours, our_side, theirs), (theirs, their_side, ours))
        if reading.brand
    ]
    return any(shown), shown.count(False)


def form_differences(ours: TitleReading, theirs: TitleReading) -> set[Difference]:
    """Testers, copies, sets and the like."""
    return set(map(Difference, _forms(ours) ^ _forms(theirs)))


def differences(
    ours: TitleReading, theirs: TitleReading, our_side: Side, their_side: Side, codes: CodeEvidence, sizes: SizeEvidence
) -> set[Difference]:
    first, second = ours.said, theirs.said
    found = form_differences(ours, theirs) | _facet_differences(ours, theirs)
    if sizes.conflict:
        found.add(Difference.SIZE)
    if sizes.pack_conflict:
        found.add(Difference.PACK)
    if not codes.same_mpn and (_is_accessory(first, theirs, their_side) or _is_accessory(second, ours, our_side)):
        found.add(Difference.ACCESSORY)
    if not codes.same_mpn and codes.same < SURE_CODE and _other_letter(ours, theirs):
        found.add(Difference.MODEL)
    if max(codes.same, codes.partial) >= SURE_CODE or codes.same_mpn:
        return _despite_a_shared_code(found, first, second, codes)
    if _adds(first.extras, our_side) != _adds(second.extras, their_side) and "set" not in first.forms & second.forms:
        found.add(Difference.SET)
    if _other_variant(ours, theirs, our_side, their_side) or (
        not codes.same and _has_a_letter(our_side) and _has_a_letter(their_side)
    ):
        found.add(Difference.VARIANT)
    # Beside a code that all but agrees, two stray numbers are more often two measures than two models.
    numbered = ours.numbered and theirs.numbered and max(codes.described, codes.sibling) < SURE_CODE
    if codes.other_number > codes.same or (numbered and _other_number(our_side, their_side)):
        found.add(Difference.MODEL)
    return found


def _despite_a_shared_code(
    found: set[Difference], first: Phrasing, second: Phrasing, codes: CodeEvidence
) -> set[Difference]:
    """Keep the differences that still count. The maker's code outranks the words that shops put around it."""
    kept = found - {Difference.REFILL, Difference.VARIANT}
    if "bare" in first.variants ^ second.variants:  # a body alone has the code of its kit
        kept.add(Difference.VARIANT)
    if codes.same_mpn or not (first.extras or second.extras):
        kept.discard(Difference.SET)
    return kept


def _other_variant(ours: TitleReading, theirs: TitleReading, our_side: Side, their_side: Side) -> bool:
    first, second = ours.said, theirs.said
    if first.variants != second.variants and any(
        word in our_side.missing or word in their_side.missing for word in first.variants ^ second.variants
    ):
        return True
    if _marks_a_drug(ours, our_side) or _marks_a_drug(theirs, their_side):
        return True
    return _denies(first, second) or _denies(second, first) or _other_fragrance(ours, theirs, our_side, their_side)


def _marks_a_drug(reading: TitleReading, side: Side) -> bool:
    """A letter or two after a medicine's name stand for a second drug or a slow release: "Advil PM", "Claritin-D"."""
    if Dimension.DOSE not in reading.sizes.measures or len(reading.said.words) < 2:
        return False
    name, mark = reading.said.words[:2]
    return len(mark) < 3 and mark.isalpha() and mark in side.missing and name not in side.missing


def _forms(reading: TitleReading) -> set[str]:
    opening = reading.description[:_OPENING]
    if "tester" in opening or "decant" in opening:
        return reading.said.forms | read_phrasing(opening).forms & _FORMS_IN_DESCRIPTIONS
    return reading.said.forms


def _facet_differences(ours: TitleReading, theirs: TitleReading) -> set[Difference]:
    found, facets = set(), (ours.said.facets.keys(), theirs.said.facets.keys())
    for facet in facets[0] | facets[1] if ours.description or theirs.description else facets[0] & facets[1]:
        first, second = _facet(ours, facet), _facet(theirs, facet)
        if not (first and second):
            continue
        if _disagree(facet, first, second):
            found.add(NAMED_FACETS.get(facet, Difference.VARIANT))
    return found


def _disagree(facet: str, first: set[str], second: set[str]) -> bool:
    if facet in _NEVER_AT_ODDS:
        return False
    if facet == "colour":
        return first.isdisjoint(second)  # shops describe a two-tone thing as they please
    return first != second if facet == "flavour" else not (first <= second or second <= first)


def _facet(reading: TitleReading, facet: str) -> set[str] | None:
    values = reading.said.facets.get(facet)
    if values or facet not in _ASKED_OF_DESCRIPTIONS or not reading.description:
        return values
    return reading.description_says().facets.get(facet)


def _is_accessory(said: Phrasing, other: TitleReading, other_side: Side) -> bool:
    """It is a thing for the other, and not the other."""
    if not said.accessories or other.said.accessories:
        return False
    if other.description and said.accessories & other.description_says().accessories:
        return False
    # "Funda iPhone 15", "Leather case for iPhone 15" and "iPhone 15 case", but not "handset and charger".
    is_for = said.target_from is not None and other.said.target_from is None
    return (
        is_for
        or said.words[0] in said.accessories
        or (other_side.covered > _QUOTED and not said.accessories.isdisjoint(said.words[-3:]))
    )


def _adds(extras: list[str], side: Side) -> bool:
    return not side.missing.keys().isdisjoint(extras)


def _denies(said: Phrasing, other: Phrasing) -> bool:
    """One is "without" what the other has."""
    return bool(said.denied) and any(word in other.words and word not in other.denied for word in said.denied)


def _other_fragrance(ours: TitleReading, theirs: TitleReading, our_side: Side, their_side: Side) -> bool:
    """A perfume house names a new scent by adding a word to an old one."""
    if not (ours.fragrance or theirs.fragrance):
        return False
    for reading, side, other in ((ours, our_side, theirs), (theirs, their_side, ours)):
        words = reading.said.words
        facets = (reading.said.facets.get(facet, ()) for facet in _BESIDE_A_SCENTS_NAME)
        known = set(reading.brand).union(reading.codes, reading.said.forms, *facets)
        # Words before the one that the other begins with are a brand or a category that it leaves out.
        shared = next((place for place, word in enumerate(words) if word not in side.missing), 0)
        named = words[shared:] if words[shared : shared + 1] == other.said.words[:1] else words
        if any(word in side.missing and word not in known and (len(word) > 1 or word.isdigit()) for word in named):
            return True
    return False


def _has_a_letter(side: Side) -> bool:
    """A lone letter names a size or a sort."""
    return not _LETTERS.isdisjoint(side.missing)


def _other_letter(ours: TitleReading, theirs: TitleReading) -> bool:
    """ "A15" and "M15", "5600" and "5600X", "WH-1000" and "WF-1000". Letters added to a long code name a colour."""
    for first in ours.short_models:
        for second in theirs.short_models:
            if first not in theirs.short_models and second not in ours.short_models:
                short, long = sorted((first, second), key=len)
                if _one_letter_off(first, second) or (
                    long.startswith(short)
                    and long[len(short) :].isalpha()
                    and not (long in ours.squashed and long in theirs.squashed)
                ):
                    return True
    return bool(ours.codes) and any(
        _one_letter_off(first, second)
        for first in ours.codes
        for second in theirs.codes
        if first not in theirs.codes and second not in ours.codes
    )


def _one_letter_off(first: str, second: str) -> bool:
    if len(first) != len(second) or Hamming.distance(first, second) != 1:
        return False
    return all(a == b or (a + b).isalpha() for a, b in zip(first, second, strict=True))


def _other_number(our_side: Side, their_side: Side) -> bool:
    """ "Galaxy S23" and "Galaxy S24", "stage 1" and "stage 2"."""
    ours = [word for word in our_side.missing if len(word) < 5 and not word.isalpha()]
    theirs = [word for word in their_side.missing if len(word) < 5 and not word.isalpha()] if ours else []
    return any(
        _shape(first) == _shape(second) and first != second.partition(".")[0] and second != first.partition(".")[0]
        for first in ours
        for second in theirs
    )


def _shape(word: str) -> str:
    return _SHAPE.sub(lambda number: "#" if len(number[0]) < 3 or "." in number[0] else "#" * len(number[0]), word)

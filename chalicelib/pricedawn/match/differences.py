"""What two titles say that makes them different products, however alike the rest is."""

import re

from pricedawn.match.codes import CodeEvidence
from pricedawn.match.reading import Phrasing, Reading, read_phrasing
from pricedawn.match.sizes import SizeEvidence
from pricedawn.match.wording import Side
from pricedawn.model.match import Difference

_NAMED_FACETS = {
    facet.value: facet for facet in (Difference.CONCENTRATION, Difference.COLOUR, Difference.FLAVOUR, Difference.GENDER)
}
_ASKED_OF_DESCRIPTIONS = ("concentration", "gender")
_FORMS_IN_DESCRIPTIONS = {"tester", "decant"}
_OPENING = 80  # a description says what the thing is in its first words
_SURE_CODE = 0.7
_QUOTED = 0.85
_SHAPE = re.compile(r"[0-9.]+")


def brand_agreement(ours: Reading, theirs: Reading, our_side: Side, their_side: Side) -> tuple[bool, int]:
    """Whether either one's brand shows in the other, and how many of their brands do not."""
    shown = [
        any(word not in side.missing or word in other.description for word in reading.brand)
        for reading, side, other in ((ours, our_side, theirs), (theirs, their_side, ours))
        if reading.brand
    ]
    return any(shown), shown.count(False)


def form_differences(ours: Reading, theirs: Reading) -> set[Difference]:
    """Testers, copies, sets and the like."""
    return {Difference(form) for form in _forms(ours) ^ _forms(theirs)}


def differences(
    ours: Reading, theirs: Reading, our_side: Side, their_side: Side, codes: CodeEvidence, sizes: SizeEvidence
) -> set[Difference]:
    first, second = ours.said, theirs.said
    found = form_differences(ours, theirs) | _facet_differences(ours, theirs)
    if sizes.conflict:
        found.add(Difference.SIZE)
    if sizes.pack_conflict:
        found.add(Difference.PACK)
    if not codes.same_mpn and (_is_accessory(first, theirs, their_side) or _is_accessory(second, ours, our_side)):
        found.add(Difference.ACCESSORY)
    if max(codes.same, codes.partial) >= _SURE_CODE or codes.same_mpn:
        # The maker's code outranks the words that shops put around it.
        found -= {Difference.REFILL, Difference.VARIANT}
        if codes.same_mpn or not (first.extras or second.extras):
            found.discard(Difference.SET)
        return found
    if _adds(first.extras, our_side) != _adds(second.extras, their_side) and "set" not in first.forms & second.forms:
        found.add(Difference.SET)
    if any(word in our_side.missing or word in their_side.missing for word in first.variants ^ second.variants):
        found.add(Difference.VARIANT)
    if _denies(first, second) or _denies(second, first) or _other_fragrance(ours, theirs, our_side, their_side):
        found.add(Difference.VARIANT)
    if codes.other_number > codes.same or _other_number(our_side, their_side):
        found.add(Difference.MODEL)
    return found


def _forms(reading: Reading) -> set[str]:
    opening = reading.description[:_OPENING]
    if "tester" in opening or "decant" in opening:
        return reading.said.forms | read_phrasing(opening).forms & _FORMS_IN_DESCRIPTIONS
    return reading.said.forms


def _facet_differences(ours: Reading, theirs: Reading) -> set[Difference]:
    found = set()
    for facet in ours.said.facets.keys() | theirs.said.facets.keys():
        first, second = _facet(ours, facet), _facet(theirs, facet)
        if not (first and second):
            continue
        if _disagree(facet, first, second):
            found.add(_NAMED_FACETS.get(facet, Difference.VARIANT))
    return found


def _disagree(facet: str, first: set[str], second: set[str]) -> bool:
    if facet == "colour":
        return first.isdisjoint(second)  # shops describe a two-tone thing as they please
    return first != second if facet == "flavour" else not (first <= second or second <= first)


def _facet(reading: Reading, facet: str) -> set[str] | None:
    values = reading.said.facets.get(facet)
    if values or facet not in _ASKED_OF_DESCRIPTIONS or not reading.description:
        return values
    return reading.description_says().facets.get(facet)


def _is_accessory(said: Phrasing, other: Reading, other_side: Side) -> bool:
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
    return any(word in side.missing for word in extras)


def _denies(said: Phrasing, other: Phrasing) -> bool:
    """One is "without" what the other has."""
    return any(word[0] == "-" and word[1:] in other.words and word not in other.words for word in said.words)


def _other_fragrance(ours: Reading, theirs: Reading, our_side: Side, their_side: Side) -> bool:
    """A perfume house names a new scent by adding a word to an old one."""
    if "concentration" not in ours.said.facets and "concentration" not in theirs.said.facets:
        return False
    for reading, side in ((ours, our_side), (theirs, their_side)):
        words = reading.said.words
        known = set(reading.brand).union(reading.codes, reading.said.forms, *reading.said.facets.values())
        known -= reading.said.facets.get("colour", set()) | reading.said.facets.get("flavour", set())
        # Words before the first shared one are a brand or a category that the other leaves out.
        shared = next((place for place, word in enumerate(words) if word not in side.missing), 0)
        if any(word in side.missing and word not in known for word in words[shared:]):
            return True
    return False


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

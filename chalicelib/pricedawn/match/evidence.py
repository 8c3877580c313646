"""Everything that two items' texts say for and against their being one product."""

from typing import NamedTuple

from pricedawn.match.codes import compare_codes
from pricedawn.match.differences import NAMED_FACETS, brand_agreement, differences
from pricedawn.match.reading import TitleReading
from pricedawn.match.sizes import compare_sizes
from pricedawn.match.strays import stray_words
from pricedawn.match.wording import Aliases, Side, Weights, compare_wording
from pricedawn.model.match import Difference

BITS = {difference: 1 << place for place, difference in enumerate(Difference)}


def bits_of(*differences: Difference) -> int:
    return sum(map(BITS.__getitem__, differences))


class Evidence(NamedTuple):
    """The same whichever item comes first, but for `size_ratio`."""

    covered_less: float  # the share of a title's weight that the other has, for the worse covered of the two
    covered_more: float
    shared: float
    lost_less: float  # the weight that only one title has, for the title with less of it
    lost_more: float
    rarest_lost_less: float
    rarest_lost_more: float
    numbers_lost: float  # how many of the two have a number that the other lacks
    facets_lost: float
    variants_lost: float
    first_word_lost: float
    stray_words: float  # whether either has any; not looked for beside a difference
    same_code: float
    partial_code: float
    described_code: float
    sibling_code: float
    other_code: float
    one_code_unanswered: float
    both_codes_unanswered: float
    same_mpn: float
    other_mpn: float
    same_closing_code: float
    same_brand: float
    brand_lost: float
    same_size: float
    same_contents: float
    minor_size_conflict: float
    one_size_silent: float
    lone_count: float
    lone_multipack: float
    size_ratio: float  # theirs over ours; 0 if unknown
    differences: float  # `BITS`


class PairEvidence(NamedTuple):
    evidence: Evidence
    our_lost: dict[str, float]  # the words that only our title has
    their_lost: dict[str, float]


def weigh(
    ours: TitleReading, theirs: TitleReading, our_weights: Weights, their_weights: Weights, aliases: Aliases
) -> PairEvidence:
    first, second = compare_wording(ours, theirs, our_weights, their_weights, aliases)
    codes = compare_codes(ours, theirs, our_weights, their_weights)
    sizes = compare_sizes(ours, theirs)
    found = differences(ours, theirs, first, second, codes, sizes)
    same_brand, brands_lost = brand_agreement(ours, theirs, first, second)
    if brands_lost == 2:
        found.add(Difference.BRAND)
    covered = first.covered, second.covered
    rarest = max(first.missing.values(), default=0), max(second.missing.values(), default=0)
    evidence = Evidence(
        covered_less=min(covered),
        covered_more=max(covered),
        shared=min(first.weight - first.lost, second.weight - second.lost, 5),
        lost_less=min(first.lost, second.lost, 3),
        lost_more=min(max(first.lost, second.lost), 5),
        rarest_lost_less=min(rarest),
        rarest_lost_more=max(rarest),
        numbers_lost=_loses_a_number(ours, first) + _loses_a_number(theirs, second),
        facets_lost=_loses_a_facet(ours, first) + _loses_a_facet(theirs, second),
        variants_lost=ours.said.variants != theirs.said.variants,
        first_word_lost=_loses_its_first_word(ours, first) + _loses_its_first_word(theirs, second),
        stray_words=not found and bool(stray_words(ours, first, theirs) or stray_words(theirs, second, ours)),
        same_code=codes.same,
        partial_code=max(codes.partial - codes.same, 0),
        described_code=max(codes.described - max(codes.same, codes.partial), 0),
        sibling_code=codes.sibling,
        other_code=codes.other_number,
        one_code_unanswered=codes.unanswered == 1,
        both_codes_unanswered=codes.unanswered == 2,
        same_mpn=codes.same_mpn,
        other_mpn=codes.other_mpn,
        same_closing_code=codes.same_own and not codes.same_mpn,
        same_brand=same_brand,
        brand_lost=brands_lost > 0 and not same_brand,
        same_size=sizes.agree,
        same_contents=sizes.same_contents,
        minor_size_conflict=sizes.minor_conflict,
        one_size_silent=sizes.one_silent,
        lone_count=0 if codes.same_own else sizes.lone_count,
        lone_multipack=sizes.lone_multipack,
        size_ratio=sizes.ratio or 0,
        differences=bits_of(*found),
    )
    return PairEvidence(evidence, first.missing, second.missing)


def _loses_a_number(reading: TitleReading, side: Side) -> bool:
    return reading.numbered and any(word[0].isdigit() and len(word) < 5 for word in side.missing)


def _loses_a_facet(reading: TitleReading, side: Side) -> bool:
    """Not counting the kinds, such as "liquid" or "can", which shops mention by whim."""
    for facet, values in reading.said.facets.items():
        if (
            facet in NAMED_FACETS
            and not values.isdisjoint(side.missing)
            and not (reading.fragrance and facet == "gender")
        ):
            return True
    return False


def _loses_its_first_word(reading: TitleReading, side: Side) -> bool:
    return bool(reading.said.words) and reading.said.words[0] in side.missing

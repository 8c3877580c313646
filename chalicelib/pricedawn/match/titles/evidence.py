"""Everything that two items' texts say for and against their being one product."""

from typing import NamedTuple

from pricedawn.match.titles.codes import compare_codes
from pricedawn.match.titles.differences import NAMED_FACETS, brand_agreement, differences
from pricedawn.match.titles.reading import TitleReading
from pricedawn.match.titles.sizes import compare_sizes
from pricedawn.match.titles.strays import has_a_word_of_its_own, stray_words
from pricedawn.match.titles.wording import Side, Weights, compare_wording
from pricedawn.model.match import Difference

BITS = {difference: 1 << place for place, difference in enumerate(Difference)}
RECORDED_WORDS = 16


def bits_of(*differences: Difference) -> int:
    return sum(map(BITS.__getitem__, differences))


# What no market explains away. Every other difference is evidence, which the scorer weighs.
CERTAIN = bits_of(
    Difference.SIZE,
    Difference.PACK,
    Difference.CONCENTRATION,
    Difference.TESTER,
    Difference.DECANT,
    Difference.SAMPLE,
    Difference.COPY,
    Difference.USED,
)


class Evidence(NamedTuple):
    """The same whichever item comes first, but for `size_ratio` and the lost words."""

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
    fragrance: float
    both_have_own_words: float
    same_code: float
    partial_code: float
    described_code: float
    sibling_code: float
    other_code: float
    one_code_unanswered: float
    both_codes_unanswered: float
    same_mpn: float
    other_mpn: float
    same_brand: float
    brand_lost: float
    same_size: float
    same_contents: float
    minor_size_conflict: float
    one_size_silent: float
    lone_count: float
    lone_multipack: float
    size_ratio: float  # theirs over ours; 0 if unknown
    differences: int  # `BITS`
    our_lost: int  # a bit for each of our first words, set if the other title lacks it
    their_lost: int


def weigh(ours: TitleReading, theirs: TitleReading, our_weights: Weights, their_weights: Weights) -> Evidence:
    first, second = compare_wording(ours, theirs, our_weights, their_weights)
    codes = compare_codes(ours, theirs, our_weights, their_weights)
    sizes = compare_sizes(ours, theirs)
    found = differences(ours, theirs, first, second, codes, sizes)
    same_brand, brands_lost = brand_agreement(ours, theirs, first, second)
    if brands_lost == 2:
        found.add(Difference.BRAND)
    covered = first.covered, second.covered
    rarest = max(first.missing.values(), default=0), max(second.missing.values(), default=0)
    return Evidence(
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
        fragrance=ours.fragrance or theirs.fragrance,
        both_have_own_words=has_a_word_of_its_own(ours, first) and has_a_word_of_its_own(theirs, second),
        same_code=codes.same,
        partial_code=max(codes.partial - codes.same, 0),
        described_code=max(codes.described - max(codes.same, codes.partial), 0),
        sibling_code=codes.sibling,
        other_code=codes.other_number,
        one_code_unanswered=codes.unanswered == 1,
        both_codes_unanswered=codes.unanswered == 2,
        same_mpn=codes.same_mpn,
        other_mpn=codes.other_mpn,
        same_brand=same_brand,
        brand_lost=brands_lost > 0 and not same_brand,
        same_size=sizes.agree,
        same_contents=sizes.same_contents,
        minor_size_conflict=sizes.minor_conflict,
        one_size_silent=sizes.one_silent,
        lone_count=bool(sizes.lone_count) and not codes.same_mpn,
        lone_multipack=sizes.lone_multipack,
        size_ratio=sizes.ratio or 0,
        differences=bits_of(*found),
        our_lost=_lost_bits(ours, first),
        their_lost=_lost_bits(theirs, second),
    )


def first_words(reading: TitleReading) -> list[str]:
    """Give the distinct words of a title, as far as their fate in each pair is recorded."""
    return list(dict.fromkeys(reading.said.words))[:RECORDED_WORDS]


def _lost_bits(reading: TitleReading, side: Side) -> int:
    if not side.missing:
        return 0
    return sum([1 << place for place, word in enumerate(first_words(reading)) if word in side.missing])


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

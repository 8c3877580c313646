"""How much a product holds, by its title: in kilos, litres or units."""

import re
from decimal import Decimal
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from pricedawn.language.word_files import words_of_every_language
from pricedawn.text.tokens import fold
from pricedawn.text.units import Dimension, Sizes, take_sizes

_LONGEST_TITLE = 300
# An appliance's kilos and litres are its capacity, and nobody buys it by those.
_OF_APPLIANCES = frozenset({Dimension.POWER, Dimension.VOLTAGE, Dimension.HEAT, Dimension.STORAGE, Dimension.CHARGE})


class Contents(NamedTuple):
    amount: Decimal
    unit: Literal["kilo", "litre", "unit"]


@lru_cache(maxsize=1000)
def contents_of(title: str | None) -> Contents | None:
    """Give the whole contents, or None if the title doesn't state them, or can be read in two ways.

    In "20 bags 40 g" the weight may be each bag's or the box's, while "6 x 330 ml" is plain.
    """
    sizes = _sizes_in(title)
    if _OF_APPLIANCES & sizes.measures.keys():
        return None
    count = sizes.count or 1
    masses = sizes.measures.get(Dimension.MASS, [])
    measures = [*masses, *sizes.measures.get(Dimension.VOLUME, [])]
    if not measures:
        if sizes.count and Dimension.OUNCES not in sizes.measures:
            return Contents(Decimal(count), "unit")
        return None
    exact = [measure for measure in measures if not measure.rounded] or measures  # "100 ml / 3.4 fl oz"
    if len(exact) > 1 or (count > 1 and not sizes.multipack):
        return None
    amount = Decimal(str(exact[0].amount)) * count / 1000
    return Contents(amount, "kilo" if exact[0] in masses else "litre")


def size_ratio(*, ours: str | None, theirs: str | None) -> Decimal | None:
    """Give how much their title holds for each of ours. None unless both state it, and in the same unit."""
    our_contents = contents_of(ours)
    their_contents = contents_of(theirs)
    if not our_contents or not their_contents or our_contents.unit != their_contents.unit:
        return None
    return their_contents.amount / our_contents.amount


def same_sizes(first: str | None, second: str | None) -> bool:
    """Tell whether two titles state the same sizes and count, which may be none."""
    return sorted(_sizes_in(first).amounts()) == sorted(_sizes_in(second).amounts())


def count_in(title: str | None) -> int:
    """Give how many pieces a title states, or 1 if it states none."""
    return _sizes_in(title).count or 1


def _sizes_in(title: str | None) -> Sizes:
    text = fold((title or "")[:_LONGEST_TITLE])
    sizes, _ = take_sizes(_grams_of_a_nutrient().sub(" ", text))
    return sizes


@cache
def _grams_of_a_nutrient() -> re.Pattern[str]:
    """Match such as "15 g de proteina", which is no size."""
    nutrients = []
    linking_words = []
    for language in words_of_every_language("pricedawn.text", "unit_words"):
        nutrients += language["contents"]["nutrients"]
        linking_words += language["counts"]["of"]
    grams = r"(?<![\w.,])\d\d?(?:[.,]\d)? ?gr?\.?"
    return re.compile(rf"{grams} (?:(?:{'|'.join(linking_words)}) )?(?:{'|'.join(nutrients)})\b")

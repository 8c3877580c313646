"""Do two items hold the same quantity?"""

from dataclasses import dataclass

from pricedawn.match.titles.reading import TitleReading
from pricedawn.text.units import GRAMS_PER_OUNCE, ML_PER_OUNCE, Dimension, Measure, Sizes, take_sizes

CONTENTS = (Dimension.VOLUME, Dimension.MASS, Dimension.OUNCES)
_LOOSELY_STATED = (Dimension.VOLTAGE, Dimension.PIXELS, Dimension.FREQUENCY)
_LARGEST_DOSE = 2  # grams
_EXACT, _ROUNDED = 0.015, 0.035  # 3.3 oz and 3.4 oz are both 100 ml
_NOTHING: list[Measure] = []


@dataclass(slots=True)
class SizeEvidence:
    agree: bool = False
    same_contents: bool = False  # by volume, weight or count
    conflict: bool = False
    minor_conflict: bool = False  # in a figure that shops state loosely
    one_silent: bool = False
    pack_conflict: bool = False
    lone_count: int = 0  # a count that only one of them states
    lone_multipack: bool = False
    ratio: float | None = None  # their quantity over ours


def compare_sizes(ours: TitleReading, theirs: TitleReading) -> SizeEvidence:
    first, second = ours.sizes, theirs.sizes
    found = SizeEvidence()
    if first.measures or second.measures:
        first, second = _with_description(ours, second), _with_description(theirs, first)
        _compare_measures(_as_doses(first, second), _as_doses(second, first), found)
    if _count_is_the_contents(first, second) or _count_is_the_contents(second, first):
        found.one_silent = False
        found.agree = True
    elif (first.count or 1) != (second.count or 1):
        _compare_counts(first, second, found)
    elif first.count and second.count and not found.conflict:
        found.agree = found.same_contents = True
    return found


def _count_is_the_contents(sizes: Sizes, other: Sizes) -> bool:
    """Tell whether a title only left out the unit, as "x 300" does beside "300 ml"."""
    return bool(sizes.count) and not sizes.measures and not other.count and sizes.count in other.amounts()


def _compare_measures(first: Sizes, second: Sizes, found: SizeEvidence) -> None:
    ours, theirs = _contents(first, second), _contents(second, first)
    if ours and theirs:
        found.agree = found.same_contents = _share(ours, theirs)
        if not found.agree and _may_be_density(first, second, theirs[0].amount / ours[0].amount):
            found.minor_conflict = True
        elif not found.agree:
            found.conflict, found.ratio = True, theirs[0].amount / ours[0].amount
    else:
        found.one_silent = bool(ours or theirs)
    for dimension, ours in first.measures.items():
        if dimension in CONTENTS or not (theirs := second.measures.get(dimension, _NOTHING)):
            continue
        # "8 GB + 128 GB" is not "8 GB + 256 GB", nor "60 x 80 cm" "60 x 90 cm": the shorter list must be in the longer.
        fewer, more = sorted((ours, theirs), key=len)
        if dimension is Dimension.DOSE and len(fewer) < len(more):  # a second dose is a second drug
            found.conflict = True
        elif all(_share([measure], more) for measure in fewer):
            found.agree = True
        elif dimension in _LOOSELY_STATED:
            found.minor_conflict = True
        else:
            found.conflict = True


def _as_doses(sizes: Sizes, other: Sizes) -> Sizes:
    """Beside a tablet of 500 mg, "1 g" is a dose too."""
    if Dimension.DOSE in other.measures and Dimension.DOSE not in sizes.measures:
        weights = sizes.measures.get(Dimension.MASS, _NOTHING)
        if len(weights) == 1 and weights[0].amount <= _LARGEST_DOSE:
            rest = {kind: some for kind, some in sizes.measures.items() if kind is not Dimension.MASS}
            return Sizes(rest | {Dimension.DOSE: [Measure(weights[0].amount * 1000)]}, sizes.count, sizes.multipack)
    return sizes


def _may_be_density(first: Sizes, second: Sizes, ratio: float) -> bool:
    """One is weighed and the other measured, as 1 litre of oil is 920 g."""
    kinds = first.measures.keys() & CONTENTS, second.measures.keys() & CONTENTS
    return kinds[0].isdisjoint(kinds[1]) and Dimension.OUNCES not in kinds[0] | kinds[1] and 0.9 < ratio < 1.11


def _compare_counts(first: Sizes, second: Sizes, found: SizeEvidence) -> None:
    counts = (second.count or 1) / (first.count or 1)
    both = bool(first.count and second.count)
    if not both and found.ratio and abs(found.ratio * counts - 1) < _ROUNDED and Dimension.MASS in first.measures:
        found.agree = found.same_contents = True  # "4 x 80 g" is "320 g"
        found.conflict, found.ratio = False, None
        return
    if both:
        found.pack_conflict = True
    else:
        counted = first if first.count else second
        found.lone_count = counted.count or 0
        found.lone_multipack = counted.multipack or Dimension.VOLUME in counted.measures
    weighed = Dimension.MASS in first.measures and not (first.multipack or second.multipack)  # the weight is of all
    if (both or found.lone_multipack) and not weighed and not found.one_silent:
        found.ratio = (found.ratio or 1) * counts


def _contents(sizes: Sizes, other: Sizes) -> list[Measure]:
    """What it holds. Shops sell one yogurt by the gram and by the millilitre, so the two are one scale."""
    measures = sizes.measures
    metric = measures.get(Dimension.VOLUME, _NOTHING) + measures.get(Dimension.MASS, _NOTHING)
    if metric or Dimension.OUNCES not in measures:
        return metric
    scale = GRAMS_PER_OUNCE if Dimension.MASS in other.measures else ML_PER_OUNCE
    return [Measure(ounces.amount * scale, True) for ounces in measures[Dimension.OUNCES]]


def _share(ours: list[Measure], theirs: list[Measure]) -> bool:
    for first in ours:
        for second in theirs:
            if abs(first.amount / second.amount - 1) <= (_ROUNDED if first.rounded or second.rounded else _EXACT):
                return True
    return False


def _with_description(reading: TitleReading, other: Sizes) -> Sizes:
    """Where the title is silent on contents or storage, the description speaks if it names just one size."""
    sizes = reading.sizes
    if not reading.description:
        return sizes
    for dimensions in (CONTENTS, (Dimension.STORAGE,)):
        if sizes.measures.keys().isdisjoint(dimensions) and not other.measures.keys().isdisjoint(dimensions):
            reading.described_sizes = reading.described_sizes or take_sizes(reading.description)[0]
            described = reading.described_sizes.measures
            stated = {dimension: described[dimension] for dimension in dimensions if dimension in described}
            if stated and all(len(measures) == 1 for measures in stated.values()):
                return Sizes(sizes.measures | stated, sizes.count, sizes.multipack)
    return sizes

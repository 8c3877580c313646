"""Learn from a merchant's own labelled pairs: the threshold, the precision of text matches, and aliases."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pricedawn.match.corpus import term_ids
from pricedawn.match.labels import Labels
from pricedawn.match.links import THRESHOLD, by_text, reused_barcodes
from pricedawn.match.pairing import Pairing
from pricedawn.match.pairs import Flags
from pricedawn.match.reading import read
from pricedawn.match.scoring import Scores
from pricedawn.match.wording import Aliases
from pricedawn.model.match import Lessons

BANDS = 20
FEWEST_TO_MEASURE = 30
FEWEST_TO_LEARN = 100
_THRESHOLDS = range(6, 19)  # in bands
_COST_OF_A_WRONG_MATCH = 2  # in missed ones
_CLEAR_GAIN = 5  # pairs: less than this is luck
_ALIAS_PRODUCTS, _ALIAS_SHARE, _MOST_ALIASES = 3, 0.6, 300


@dataclass(frozen=True)
class Knowledge:
    """What all of a market's lessons come to."""

    threshold: float
    aliases: Aliases
    precision: float | None
    labelled_pairs: int  # that the text alone would call identical


def sum_up(lessons: Iterable[Lessons], threshold: float | None = None) -> Knowledge:
    """With too few labels the defaults stand. A `threshold` that is given stands too."""
    right, wrong = np.zeros(BANDS, int), np.zeros(BANDS, int)
    aliases = defaultdict(set)
    for lesson in lessons:
        right += lesson.right or 0
        wrong += lesson.wrong or 0
        for ours, theirs in lesson.aliases:
            aliases[ours].add(theirs)
    band = round((threshold or THRESHOLD) * BANDS)
    if not threshold and (right + wrong)[_THRESHOLDS[0] :].sum() >= FEWEST_TO_LEARN:
        gains = np.cumsum((right - _COST_OF_A_WRONG_MATCH * wrong)[::-1])[::-1]
        best = max(_THRESHOLDS, key=lambda other: (gains[other], -abs(other - band)))
        band = best if gains[best] - gains[band] >= _CLEAR_GAIN else band
    accepted = int((right + wrong)[band:].sum())
    precision = int(right[band:].sum()) / accepted if accepted >= FEWEST_TO_MEASURE else None
    frozen = {word: frozenset(others) for word, others in aliases.items()}
    return Knowledge(threshold or band / BANDS, frozen, precision, accepted)


def learn(pairing: Pairing, scores: Scores, labels: Labels, earlier: Lessons) -> Lessons:
    """`scores` must be blind to the labels. Aliases are kept: once in use, they leave no trace to learn them from."""
    pairs = pairing.pairs
    true = labels.confirmed | (labels.same_barcode & ~labels.refused & ~reused_barcodes(pairing, scores, labels))
    false = labels.refused | (labels.other_barcode & ~labels.confirmed)
    by_mpn, by_words = by_text(pairs, scores, 0)
    proposed = (by_mpn | by_words) & (pairs.fused > 0)  # the search found it with no help from a label
    bands = np.where(by_mpn, BANDS - 1, np.minimum(scores.chance * BANDS, BANDS - 1)).astype(int)
    right, wrong = (tuple(np.bincount(bands[proposed & kind], minlength=BANDS).tolist()) for kind in (true, false))
    aliases = tuple(dict.fromkeys((*earlier.aliases, *_aliases(pairing, true, proposed & false))))
    return Lessons(right=right, wrong=wrong, aliases=aliases[:_MOST_ALIASES])


def _aliases(pairing: Pairing, true: Flags, false: Flags) -> list[tuple[str, str]]:
    """Words that stand in each other's place in several true pairs, and seldom in look-alikes."""
    pairs = pairing.pairs
    # With many words lost on both sides there is no telling which stands for which.
    brief = (pairs.lost[:, :, 0] >= 0).all(axis=1) & (pairs.lost[:, :, 3] < 0).all(axis=1)
    swaps: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    losses: Counter[tuple[int, int]] = Counter()
    for row in np.flatnonzero(true & brief).tolist():
        ours, theirs = ([term for term in side if term >= 0] for side in pairs.lost[row].tolist())
        losses.update([*((0, term) for term in ours), *((1, term) for term in theirs)])
        for swap in ((first, second) for first in ours for second in theirs):
            swaps[swap][int(pairs.ours[row])] = row
    look_alikes, found = pairs.lost[false], []
    for (first, second), rows in swaps.items():
        if len(rows) >= max(_ALIAS_PRODUCTS, _ALIAS_SHARE * max(losses[0, first], losses[1, second])):
            misled = ((look_alikes[:, 0] == first).any(axis=1) & (look_alikes[:, 1] == second).any(axis=1)).sum()
            if misled * 4 <= len(rows):
                found.append(_words(pairing, next(iter(rows.values())), first, second))
    return sorted(alias for alias in found if all(word.isalpha() for word in alias))


def _words(pairing: Pairing, row: int, first: int, second: int) -> tuple[str, str]:
    ours = read(pairing.ours.items[pairing.pairs.ours[row]]).said.words
    theirs = read(pairing.theirs.items[pairing.pairs.theirs[row]]).said.words
    return ours[term_ids(ours).tolist().index(first)], theirs[term_ids(theirs).tolist().index(second)]

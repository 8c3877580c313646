"""Measure the precision of text matches on the market's own barcodes."""

from typing import NamedTuple

from pricedawn.match.links.rulings import rule_by_text
from pricedawn.match.scoring.candidates import Candidates
from pricedawn.match.scoring.scorer import Scores
from pricedawn.match.search.listings import OUR_SHOP

FEWEST_TO_MEASURE = 30
_MOST_TWINS = 0.1  # as a share of the matches


class Precision(NamedTuple):
    share_right: float | None  # None with too few pairs, or with too many twins
    pairs: int


def measure_precision(candidates: Candidates, scores: Scores, threshold: float) -> Precision:
    """Match the listings that have barcodes as if they had none, and count how many of those matches are right.

    Each was scored by networks that never saw its label. Likely twins count as neither right nor wrong.
    Where they are common, so are the twins that went unnoticed, and another barcode no longer proves a mistake.
    People's answers are no sample: they are asked about the hardest pairs.
    """
    pairs = candidates.pairs
    accepted = rule_by_text(candidates, scores, scores.blind_chance, threshold).accepted
    accepted &= candidates.listings.shops[pairs.titles] == OUR_SHOP
    accepted &= (candidates.products.barcodes[pairs.titles] > 0) & (candidates.products.barcodes[pairs.listings] > 0)
    counted = candidates.any_pair(accepted) & candidates.any_pair(pairs.found_by_text)
    twins = counted & candidates.any_pair(scores.twin_chance >= 0.5)
    counted &= ~twins
    count = int(counted.sum())
    if count < FEWEST_TO_MEASURE or twins.sum() > _MOST_TWINS * (count + twins.sum()):
        return Precision(None, count)
    return Precision(int((counted & candidates.same).sum()) / count, count)

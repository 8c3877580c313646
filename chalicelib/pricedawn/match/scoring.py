"""From a pair's evidence to the chance that it is one product, in three weighted sums.

The first weighs the pair alone, the second adds the shops' habits with words, and the third the competition.
`benchmarks/fit_matching.py` writes the weights.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from pricedawn.match.competition import Contest, margins
from pricedawn.match.evidence import BITS
from pricedawn.match.habits import dropping_habits, losing_cost
from pricedawn.match.pairing import Pairing
from pricedawn.match.pairs import Flags, Floats, Pairs
from pricedawn.match.prices import Prices, compare_prices
from pricedawn.model.match import Difference

Signals = dict[str, Floats]
Formula = Mapping[str, Mapping[str, float]]
"""For each stage, the weight of each signal."""

_PLAIN = (
    *("covered_less", "covered_more", "shared", "lost_less", "lost_more", "rarest_lost_less", "rarest_lost_more"),
    *("numbers_lost", "facets_lost", "variants_lost", "first_word_lost", "one_size_silent", "same_size"),
    *("same_code", "sibling_code", "other_code", "other_mpn"),
    *("one_code_unanswered", "both_codes_unanswered", "same_brand", "brand_lost", "minor_size_conflict"),
    *("same_contents",),
)
_SAME_PRICE = 0.4  # a gap, in logarithms, that leaves no room for another quantity or a mere accessory
_HOPELESS = -9
_MOSTLY, _FIRM_CODE = 0.8, 0.3
# These two, in log-odds, are set by hand. The weights are fitted on labels that miss true pairs, and on markets made
# hard on purpose, so the odds come out low.
_UNBACKED = 1.3
_BOLDNESS = 1.25
_IN_DOUBT = 0.3  # of the chance: below any threshold that can be learnt, and enough for the review
_ALIKE, _SAME_WORDS = 0.7, 0.9
_FREELY_DROPPED = 0.05  # a cost so low takes about two other products that lose the same words
_STRAY_WORD = 30  # in log-odds, divided among the products that the two lists have in common


@dataclass(frozen=True)
class Scores:
    closeness: Floats  # log-odds, blind to differences and to competition
    chance: Floats  # 0 where there are differences
    leads: Flags  # no other product is as good for the offer
    differences: NDArray[np.uint32]
    prices: Prices


@cache
def shipped_formula() -> Formula:
    formula: Formula = json.loads((files(__package__) / "formula.json").read_text("utf-8"))
    return formula


def score(pairing: Pairing, formula: Formula, refused: Flags | np.bool_ = np.False_) -> Scores:
    """Pairs that a person `refused` compete with none."""
    pairs = pairing.pairs
    prices = compare_prices(pairs, pairing.ours.items, pairing.theirs.items)
    differences = settled_differences(pairs, prices)
    alone = pair_signals(pairs, prices)
    closeness = total(alone, formula["alone"])
    rows = np.flatnonzero((differences == 0) & ~refused & (closeness > _HOPELESS))
    field = Field(pairing, pairs.kept(rows))
    signals = {name: values[rows] for name, values in alone.items()} | field.habit_signals(closeness[rows])
    strength = total(signals, formula["habits"])
    chance, leads = np.zeros(len(pairs), np.float32), np.zeros(len(pairs), bool)
    odds = total(field.competition_signals(strength), formula["competition"]) + _BOLDNESS
    odds -= _UNBACKED * _unbacked(signals, prices.known[rows])
    chance[rows], leads[rows] = chance_of(odds), field.theirs.margins(odds, odds) > 0
    unexplained = _unexplained(signals, pairs.column("stray_words")[rows] > 0)
    in_common = len(np.unique(pairs.ours[rows][(odds >= 0) & leads[rows] & ~unexplained]))
    # Shops with many products in common show their habits, and a look-alike there mostly loses to the real thing.
    wary = chance_of(odds - unexplained * np.float32(_STRAY_WORD / (1 + in_common)))
    other_mpn = (signals["other_mpn"] > 0) & (signals["covered_less"] < _SAME_WORDS)
    in_doubt = chance[rows] * _IN_DOUBT
    chance[rows] = np.where(other_mpn, in_doubt, np.maximum(wary, in_doubt))
    return Scores(closeness, chance, leads, differences, prices)


def _unbacked(signals: Signals, priced: Flags) -> Flags:
    """Much of each title is its own, and neither a code nor a price speaks for the pair."""
    unbacked: Flags = (signals["covered_more"] < _MOSTLY) & ~_coded(signals) & ~priced
    return unbacked


def _unexplained(signals: Signals, strays: Flags) -> Flags:
    """It has a stray word, with no code to outweigh it and no other products that lose it too."""
    unexplained: Flags = strays & ~_coded(signals) & (signals["cost_of_lost_more"] >= _FREELY_DROPPED)
    return unexplained


def _coded(signals: Signals) -> Flags:
    coded: Flags = signals["same_code"] + signals["hinted_code"] >= _FIRM_CODE
    return coded


def settled_differences(pairs: Pairs, prices: Prices) -> NDArray[np.uint32]:
    """The differences, once prices have spoken where the titles leave a doubt."""
    same_price = prices.known & (prices.gap < _SAME_PRICE)
    counted = pairs.column("lone_count") > 0
    other_pack = counted & np.where(prices.known, ~same_price, pairs.column("lone_multipack") > 0)
    differences = pairs.differences | np.uint32(BITS[Difference.PACK]) * other_pack
    settled: NDArray[np.uint32] = differences & ~(np.uint32(BITS[Difference.ACCESSORY]) * same_price)
    return settled


def pair_signals(pairs: Pairs, prices: Prices) -> Signals:
    signals = {name: pairs.column(name) for name in _PLAIN}
    if not _mpns_are_real(pairs):
        numbered = signals["other_mpn"] > 0
        for name in ("other_mpn", "other_code", "one_code_unanswered", "both_codes_unanswered"):
            signals[name][numbered] = 0
    # Signals of one meaning share a weight, so that shops which show only one of them teach the other too.
    hinted = pairs.column("partial_code") + pairs.column("described_code")
    code = signals["same_code"] + hinted
    return signals | {
        "hinted_code": hinted,
        "same_own_code": pairs.column("same_mpn") + pairs.column("same_closing_code"),
        "constant": np.ones(len(pairs), np.float32),
        "sure_code": np.clip(code - 0.6, 0, 0.4) / 0.4,
        "covered_with_code": signals["covered_more"] * code,
        "each_lost_a_word": ((signals["lost_less"] > 0) & (code == 0)).astype(np.float32),
        "price_gap": prices.known * (np.log1p(np.minimum(prices.gap, 1.5) / prices.spread) - 0.9),
        "price_far": np.clip(prices.gap - _SAME_PRICE, 0, 1),
    }


def _mpns_are_real(pairs: Pairs) -> bool:
    """Many shops put a stock number of their own there, and then even products that read alike never share one."""
    alike = (pairs.column("covered_less") > _ALIKE) & (pairs.differences == 0)
    same, other = (len(np.unique(pairs.ours[alike & (pairs.column(name) > 0)])) for name in ("same_mpn", "other_mpn"))
    return other < 10 + 3 * same


class Field:
    """The pairs that may be identical, and so compete."""

    def __init__(self, pairing: Pairing, pairs: Pairs) -> None:
        self._pairs, self._corpora = pairs, (pairing.ours.corpus, pairing.theirs.corpus)
        self.ours = Contest(pairs.ours, pairing.theirs.corpus.meanings[pairs.theirs], pairing.theirs.live[pairs.theirs])
        self.theirs = Contest(pairs.theirs, pairing.ours.corpus.meanings[pairs.ours], pairing.ours.live[pairs.ours])

    def habit_signals(self, closeness: Floats) -> Signals:
        pairs, (ours, theirs) = self._pairs, self._corpora
        chances = _rough_chances(closeness, np.minimum(*margins(closeness, self.ours, self.theirs)))
        first = dropping_habits(ours, pairs.ours, pairs.lost[:, 0], chances)
        second = dropping_habits(theirs, pairs.theirs, pairs.lost[:, 1], chances)
        costs = losing_cost(first, pairs.lost[:, 0]), losing_cost(second, pairs.lost[:, 1])
        kept = -first.min(axis=1, initial=0), -second.min(axis=1, initial=0)
        return {
            "cost_of_lost_less": np.minimum(np.minimum(*costs), 3),
            "cost_of_lost_more": np.minimum(np.maximum(*costs), 4),
            "seldom_lost_less": np.minimum(*kept),
            "seldom_lost_more": np.maximum(*kept),
            "often_lost": np.maximum(first, 0).sum(axis=1) + np.maximum(second, 0).sum(axis=1),
        }

    def competition_signals(self, strength: Floats) -> Signals:
        leads = margins(strength, self.ours, self.theirs)
        worse, better = np.minimum(*leads), np.maximum(*leads)
        # Where two lists have little in common, the best pair is more often a look-alike. Short lists count as usual.
        overlap = (_rough_chances(strength, worse).sum() + 12) / (min(map(len, self._corpora)) + 30)
        overlap = np.clip(overlap, 0.1, 0.95)
        return {
            "constant": np.ones(len(strength), np.float32),
            "strength": strength,
            "behind_on_one_side": np.clip(worse, -3, 0),
            "behind_on_both_sides": np.clip(better, -3, 0),
            "just_ahead": np.clip(worse, 0, 1),
            "far_ahead": np.clip(worse, 1, 4) - 1,
            "ahead_on_one_side": np.clip(better, 0, 4),
            "overlap": np.full(len(strength), np.log(overlap / (1 - overlap)), np.float32),
        }


def total(signals: Signals, weights: Mapping[str, float]) -> Floats:
    sums = np.zeros(len(signals["constant"]), np.float32)
    for name, weight in weights.items():
        sums += signals[name] * weight
    return sums


def chance_of(log_odds: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return chances


def _rough_chances(log_odds: Floats, lead: Floats) -> Floats:
    return chance_of(log_odds + 0.7 * np.clip(lead, 0, 3)) * (lead > 0)

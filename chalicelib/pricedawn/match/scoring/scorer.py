"""Give each candidate its chance of being one product, in steps that each know more of the market."""

from dataclasses import dataclass

import numpy as np

from pricedawn.match.arrays import Flags, Floats, Rows, chance_of, slices
from pricedawn.match.scoring.adapting import FOLDS, adapted_log_odds, fitted_to_beliefs
from pricedawn.match.scoring.candidates import RULED_OUT, Candidates
from pricedawn.match.scoring.contest import Contest
from pricedawn.match.scoring.families import family_signals
from pricedawn.match.scoring.habits import word_signals
from pricedawn.match.scoring.network import Examples, Network, Signals, chance_despite_label
from pricedawn.match.scoring.prices import Prices
from pricedawn.match.scoring.prior import Prior
from pricedawn.match.scoring.signals import mpns_are_real, title_signals
from pricedawn.match.search.pairs import Pairs
from pricedawn.match.titles.evidence import CERTAIN

HOPELESS = -9  # in log-odds: titles so unlike are not weighed further
_SAY_OF_TITLES_ALONE = 0.3  # habits are learnt from guesses, and tend to confirm them
_SAY_OF_A_USUAL_RATIO = 0.5
_BELIEF_ROUNDS = 2
_FEWEST_BELIEFS = 200  # pairs
_MOST_BELIEFS = 20_000
_PAIRS_AT_ONCE = 1 << 13
_SURE = 0.9
_USUAL_TWIN_RATE = 0.05
_SUPPOSED_PAIRS = 20


@dataclass(frozen=True, kw_only=True)
class Scores:
    """For each pair. A chance is that of its product and its listing."""

    closeness: Floats  # log-odds of the two titles alone, blind to certain differences
    chance: Floats  # given all that is known but the pair's own label
    blind_chance: Floats  # as if the listing's shop showed no barcodes
    twin_chance: Floats  # that the two are one product although their barcodes differ
    dearest_word: Floats  # how much the market minds the loss of a word that one title lacks
    prices: Prices
    real_mpns: bool


def score(candidates: Candidates, prior: Prior) -> Scores:
    prices = Prices.of(candidates.listings, candidates.pairs)
    closeness = closeness_of(candidates, prices, prior.alone)
    rows = open_pairs(candidates, closeness)
    scorer = Scorer(candidates.kept(rows), prices.kept(rows), closeness[rows])
    chance = scorer.chances(scorer.strengths_alone, prior.contest)
    table = scorer.table(prior.habits, scorer.habit_signals(chance))
    habits = prior.habits
    if not candidates.taught_by_barcodes:
        # The habits were read off guesses alone, so they are read again off the better guesses that they give.
        chance = scorer.chances_by_habits(prior, table)
        del table
        table = scorer.table(prior.habits, scorer.habit_signals(chance))
        habits = scorer.self_taught(prior, table, scorer.chances_by_habits(prior, table))
    strengths = scorer.adapted_strengths(habits, table)
    if not candidates.taught_by_barcodes:
        strengths = scorer.with_usual_ratios(strengths, table)
    twin_chance = scorer.admit_products_not_ours(scorer.chances(strengths, prior.contest))
    blind_chance, chance = scorer.adapted_chances(prior.contest, strengths)

    def for_all_pairs(values: Floats) -> Floats:
        spread = np.zeros(len(closeness), np.float32)
        spread[rows] = values
        return spread

    of_pair = scorer.candidates.of_pair
    return Scores(
        closeness=closeness,
        chance=for_all_pairs(chance[of_pair]),
        blind_chance=for_all_pairs(blind_chance[of_pair]),
        twin_chance=for_all_pairs(twin_chance[of_pair]),
        dearest_word=for_all_pairs(table.habits["dearest_more"]),
        prices=prices,
        real_mpns=mpns_are_real(candidates.pairs),
    )


@dataclass(frozen=True, kw_only=True)
class PairTable:
    """A network's table for some pairs. Rows are made when asked for: all at once they would not fit in memory."""

    network: Network
    pairs: Pairs
    prices: Prices
    real_mpns: bool
    habits: Signals

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, rows: Rows | slice) -> Floats:
        return self.network.table_of(self.signals(rows))

    def signals(self, rows: Rows | slice = slice(None)) -> Signals:
        signals = title_signals(self.pairs.kept(rows), real_mpns=self.real_mpns) | self.prices.kept(rows).signals()
        return signals | {name: values[rows] for name, values in self.habits.items()}

    def array_of(self, rows: Rows) -> Floats:
        """Give many rows, with no need for room beyond their own."""
        array = np.empty((len(rows), len(self.network.signals)), np.float32)
        for part in slices(len(rows), _PAIRS_AT_ONCE):
            array[part] = self[rows[part]]
        return array


def closeness_of(candidates: Candidates, prices: Prices, network: Network) -> Floats:
    real_mpns = mpns_are_real(candidates.pairs)
    return network.log_odds(
        PairTable(network=network, pairs=candidates.pairs, prices=prices, real_mpns=real_mpns, habits={})
    )


def open_pairs(candidates: Candidates, closeness: Floats) -> Rows:
    """Give all pairs of the candidates that could be one product."""
    is_open = ((candidates.best(closeness) > HOPELESS) | candidates.same) & ~candidates.ruled_out
    return np.flatnonzero(is_open[candidates.of_pair])


class Scorer:
    """The steps of scoring, over the open candidates. A strength is the log-odds of one title against the listing."""

    def __init__(self, candidates: Candidates, prices: Prices, closeness: Floats) -> None:
        self.candidates = candidates
        self.contest = Contest(candidates)
        self._prices = prices
        self._families = family_signals(candidates)
        self._possible = candidates.pairs.differences & CERTAIN == 0
        self.strengths_alone = np.where(self._possible, closeness, np.float32(RULED_OUT))
        self._twin_rate = _USUAL_TWIN_RATE
        # All listings of a product are in one fold, or one would give away another's label.
        self._folds = (candidates.listings.corpus.fingerprints[candidates.listings_product] % FOLDS).astype(np.int64)

    def strengths(self, by_habits: Floats) -> Floats:
        """Blend the log-odds by the market's habits with those of the titles alone, and apply the certain rules."""
        blend = by_habits + _SAY_OF_TITLES_ALONE * (self.strengths_alone - by_habits)
        return np.where(self._possible, blend, np.float32(RULED_OUT))

    def chances(self, strengths: Floats, network: Network) -> Floats:
        return chance_of(network.log_odds(network.table_of(self.contest.signals(strengths))))

    def chances_by_habits(self, prior: Prior, table: PairTable) -> Floats:
        return self.chances(self.strengths(prior.habits.log_odds(table)), prior.contest)

    def habit_signals(self, chance: Floats) -> Signals:
        """Describe each pair by the market's habits, which its labels show, and its likely pairs where it has none."""
        candidates = self.candidates
        self._twin_rate = self._share_of_twins(chance)
        belief = np.select([candidates.same, candidates.different], [1, self._despite_barcodes(chance)], chance)
        belief = belief.astype(np.float32)[candidates.of_pair]
        words = word_signals(candidates, belief, chance_of(self.strengths_alone + 2))
        return self._families | self._prices.habit_signals(belief) | words

    def table(self, network: Network, habits: Signals) -> PairTable:
        pairs = self.candidates.pairs
        return PairTable(
            network=network, pairs=pairs, prices=self._prices, real_mpns=mpns_are_real(pairs), habits=habits
        )

    def self_taught(self, prior: Prior, table: PairTable, chance: Floats) -> Network:
        """Adapt the network of habits to the market's likely pairs, for want of barcodes."""
        candidates = self.candidates
        rows = np.flatnonzero(self._possible & ~candidates.labelled[candidates.of_pair])
        network = prior.habits
        if len(rows) < _FEWEST_BELIEFS:
            return network
        rows = rows[:: 1 + len(rows) // _MOST_BELIEFS]
        sample = table.array_of(rows)
        for round_number in range(_BELIEF_ROUNDS):
            if round_number:
                chance = self.chances(self.strengths(network.log_odds(table)), prior.contest)
            network = fitted_to_beliefs(prior.habits, sample, chance[candidates.of_pair[rows]])
        return network

    def adapted_strengths(self, network: Network, table: PairTable) -> Floats:
        of_pair = self.candidates.of_pair
        labelled = self.candidates.labelled[of_pair] & self._possible
        examples = self._examples(table.array_of(np.flatnonzero(labelled)), of_pair[labelled])
        strengths = adapted_log_odds(network, table, examples=examples, labelled=labelled, folds=self._folds[of_pair])
        return self.strengths(strengths)

    def with_usual_ratios(self, strengths: Floats, table: PairTable) -> Floats:
        """Favour the pairs whose prices stand as the two shops' usually do, for want of barcodes to teach that.

        An unusual ratio counts no further against a pair, since any promotion makes one. This comes after the habits
        are learnt, or they would confirm it.
        """
        counts = self._possible & self._prices.has_precedent(chance_of(strengths))
        favour = _SAY_OF_A_USUAL_RATIO * np.maximum(table.habits["usual_ratio"], 0) * counts
        favoured: Floats = strengths + favour.astype(np.float32)
        return favoured

    def admit_products_not_ours(self, chance: Floats) -> Floats:
        """Bring the products that we don't sell into the contest, and give each candidate's chance of being twins."""
        candidates = self.candidates
        twin_chance = self._despite_barcodes(chance)
        likely = np.where(candidates.different, twin_chance, chance) > 1 / 3
        self.contest.admit_products_not_ours(likely & candidates.is_ours & ~candidates.same)
        return twin_chance

    def adapted_chances(self, network: Network, strengths: Floats) -> tuple[Floats, Floats]:
        """Give the chances with no heed to any label, and then those that heed the labels of opponents."""
        candidates = self.candidates
        blind = network.table_of(self.contest.signals(strengths))
        informed = network.table_of(self.contest.signals(strengths, heed_labels=True))
        labelled = candidates.labelled & candidates.is_ours
        log_odds = adapted_log_odds(
            network,
            np.concatenate([blind, informed]),
            examples=self._examples(blind[labelled], np.flatnonzero(labelled)),
            labelled=np.concatenate([labelled, np.zeros_like(labelled)]),
            folds=np.tile(self._folds, 2),
        )
        chances = chance_of(log_odds)
        blind_chance = chances[: len(candidates)]
        chance = chances[len(candidates) :]
        # A yes to one of a shop's listings is no reason to doubt another that reads just like the product.
        return blind_chance, np.where(self._reads_the_same(), np.maximum(chance, blind_chance), chance)

    def _reads_the_same(self) -> Flags:
        pairs = self.candidates.pairs
        return self.candidates.any_pair((pairs.column("lost_more") == 0) & (pairs.differences == 0))

    def _examples(self, table: Floats, rows: Rows) -> Examples:
        missed = self.candidates.could_be_twins[rows] * np.float32(self._twin_rate)
        weights = np.ones(len(rows), np.float32)
        return Examples(table=table, same=self.candidates.same[rows], missed=missed, weights=weights)

    def _despite_barcodes(self, chance: Floats) -> Floats:
        return chance_despite_label(chance, self._twin_rate) * self.candidates.could_be_twins

    def _share_of_twins(self, chance: Floats) -> float:
        """Estimate how often one product has two barcodes here, from the pairs of which the text leaves no doubt."""
        candidates = self.candidates
        sure = self._reads_the_same() & (chance > _SURE)
        twins = (sure & candidates.could_be_twins).sum()
        return float(
            (twins + _USUAL_TWIN_RATE * _SUPPOSED_PAIRS) / (twins + (sure & candidates.same).sum() + _SUPPOSED_PAIRS)
        )

"""Weigh each candidate against its opponents: a listing is one product, and a shop lists a product about once."""

import numpy as np
from numpy.typing import NDArray

from pricedawn.match.arrays import Flags, Floats, Rows, chance_of, group_sums, numbered, pair_keys
from pricedawn.match.scoring.candidates import RULED_OUT, Candidates
from pricedawn.match.scoring.network import Signals

_ROUNDS = 3
_SUREST = 10  # in log-odds
_SAY_OF_OTHER_TITLES = 0.3  # a product's best title may be just its vaguest
Odds = NDArray[np.float64]


class _Opposition:
    """Candidates of one group are opponents, unless their other sides are the same thing."""

    def __init__(self, groups: Rows, other_sides: Rows) -> None:
        self._groups = numbered(groups)
        self._allies = numbered(pair_keys(self._groups, numbered(other_sides)))

    def against(self, odds: Odds) -> Odds:
        """Sum the odds of each candidate's opponents."""
        of_group = np.bincount(self._groups, odds)[self._groups]
        of_allies = np.bincount(self._allies, odds)[self._allies]
        of_opponents: Odds = np.maximum(of_group - of_allies, 0)
        return of_opponents


class Contest:
    def __init__(self, candidates: Candidates) -> None:
        self._candidates = candidates
        listings = candidates.listings
        meanings = listings.corpus.meanings
        # Our catalogue and each supplier's may well hold the same thing, so each has a contest of its own.
        sellers = candidates.products.sellers[candidates.product]
        self._for_listing = _Opposition(pair_keys(candidates.listing, sellers + 1), candidates.identities)
        self._for_product = _Opposition(pair_keys(candidates.product, candidates.shop), meanings[candidates.listing])
        self._live = listings.live[candidates.listing]
        self._not_ours: _Opposition | None = None

    def admit_products_not_ours(self, likely_ours: Flags) -> None:
        """Let the products that we don't sell explain listings away, but not from a product that they likely are."""
        candidates = self._candidates
        stands_for = np.arange(len(candidates.listings))
        stands_for[candidates.listings_product[likely_ours]] = candidates.product[likely_ours]
        self._not_ours = _Opposition(
            candidates.listing, np.where(candidates.is_ours, candidates.product, stands_for[candidates.product])
        )

    def signals(self, title_strengths: Floats, *, heed_labels: bool = False) -> Signals:
        """Weigh each candidate. Labels never speak for their own candidate, only for or against it as an opponent."""
        candidates = self._candidates
        best = np.clip(np.where(candidates.ruled_out, RULED_OUT, candidates.best(title_strengths)), RULED_OUT, _SUREST)
        above_the_others = np.clip(best - candidates.mean(np.clip(title_strengths, -6, _SUREST)), 0, 6)
        strength = best - _SAY_OF_OTHER_TITLES * above_the_others
        as_opponent = strength
        if heed_labels:
            as_opponent = np.select([candidates.same, candidates.different], [_SUREST, RULED_OUT], strength)
        odds = np.exp(as_opponent.astype(np.float64))
        other_products, other_listings = self._opponents(odds)
        explained = np.zeros(len(candidates))
        if self._not_ours:
            explaining = ~candidates.is_ours & candidates.products.has_barcode[candidates.product]
            explained = self._not_ours.against(odds / (1 + other_listings) * explaining) * candidates.is_ours
        lead = strength - np.log1p(other_products + explained) - np.log1p(other_listings)
        signals = {
            "constant": np.ones(len(candidates)),
            "strength": strength / 3,
            "lead": np.clip(lead, -9, 9) / 3,
            "other_titles": above_the_others / 3,
            "other_products": np.log1p(other_products) / 3,
            "other_listings": np.log1p(other_listings) / 3,
            "products_not_ours": np.log1p(explained) / 3,
            "ahead_of_products": _margin(strength, self._for_listing.against(odds)),
            "ahead_of_listings": _margin(strength, self._for_product.against(odds * self._live)),
            "overlap": self._overlap(lead)[candidates.shop],
        }
        return {name: values.astype(np.float32) for name, values in signals.items()}

    def _opponents(self, odds: Odds) -> tuple[Odds, Odds]:
        """Sum the odds of the listing's other products, and of the product's other listings in that shop.

        This is belief propagation: an opponent that has a better partner elsewhere counts for less.
        A withdrawn listing is no opponent.
        """
        other_listings = np.zeros(len(odds))
        for _ in range(_ROUNDS):
            other_products = self._for_listing.against(odds / (1 + other_listings))
            other_listings = self._for_product.against(odds * self._live / (1 + other_products))
        return other_products, other_listings

    def _overlap(self, lead: Odds) -> Floats:
        """Give the log-odds that a product of the shorter list is in the other too, for each shop.

        Where two lists have little in common, the best candidate is more often a look-alike.
        """
        candidates = self._candidates
        sizes = np.bincount(candidates.listings.shops, minlength=candidates.listings.shop_count)
        in_common = group_sums(
            candidates.shop.astype(np.int64), chance_of(lead.astype(np.float32)) * candidates.is_ours, len(sizes)
        )
        share = np.clip((in_common + 12) / (np.minimum(sizes, sizes[0]) + 30), 0.1, 0.9)
        log_odds: Floats = np.log(share / (1 - share)).astype(np.float32)
        return log_odds


def _margin(strength: Floats, opponents: Odds) -> Odds:
    return np.clip(strength - np.log(opponents + 1e-6), -4, 4) / 3

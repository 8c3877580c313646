"""A listing is one product, and a shop lists a product about once. So each candidate is weighed against its rivals."""

import numpy as np
from numpy.typing import NDArray

from pricedawn.match.arrays import Flags, Floats, Rows, chance_of, group_sums, numbered, pair_keys
from pricedawn.match.scoring.field import RULED_OUT, Field
from pricedawn.match.scoring.network import Signals

_ROUNDS = 3
_SUREST = 10  # in log-odds
_SAY_OF_OTHER_TITLES = 0.3  # a product's best title may be just its vaguest
Odds = NDArray[np.float64]


class _Rivalry:
    """Candidates of one group are rivals, unless their other sides are the same thing."""

    def __init__(self, groups: Rows, other_sides: Rows) -> None:
        self._groups = numbered(groups)
        self._allies = numbered(pair_keys(self._groups, numbered(other_sides)))

    def against(self, odds: Odds) -> Odds:
        """Sum the odds of each candidate's rivals."""
        of_group = np.bincount(self._groups, odds)[self._groups]
        of_allies = np.bincount(self._allies, odds)[self._allies]
        of_rivals: Odds = np.maximum(of_group - of_allies, 0)
        return of_rivals


class Contest:
    def __init__(self, field: Field) -> None:
        self._field = field
        listings = field.listings
        meanings = listings.corpus.meanings
        # Our catalogue and each supplier's may well hold the same thing, so each has a contest of its own.
        sellers = field.products.sellers[field.product]
        self._for_listing = _Rivalry(pair_keys(field.listing, sellers + 1), field.identities)
        self._for_product = _Rivalry(pair_keys(field.product, field.shop), meanings[field.listing])
        self._live = listings.live[field.listing]
        self._not_ours: _Rivalry | None = None

    def admit_products_not_ours(self, likely_ours: Flags) -> None:
        """Let the products that we don't sell explain listings away, but not from a product that they likely are."""
        field = self._field
        stands_for = np.arange(len(field.listings))
        stands_for[field.listings_product[likely_ours]] = field.product[likely_ours]
        self._not_ours = _Rivalry(field.listing, np.where(field.is_ours, field.product, stands_for[field.product]))

    def signals(self, title_strengths: Floats, *, heed_labels: bool = False) -> Signals:
        """Weigh each candidate. Labels never speak for their own candidate, only for or against it as a rival."""
        field = self._field
        best = np.clip(np.where(field.ruled_out, RULED_OUT, field.best(title_strengths)), RULED_OUT, _SUREST)
        above_the_others = np.clip(best - field.mean(np.clip(title_strengths, -6, _SUREST)), 0, 6)
        strength = best - _SAY_OF_OTHER_TITLES * above_the_others
        as_rival = strength
        if heed_labels:
            as_rival = np.select([field.same, field.different], [_SUREST, RULED_OUT], strength)
        odds = np.exp(as_rival.astype(np.float64))
        other_products, other_listings = self._rivals(odds)
        explained = np.zeros(len(field))
        if self._not_ours:
            explaining = ~field.is_ours & field.products.has_barcode[field.product]
            explained = self._not_ours.against(odds / (1 + other_listings) * explaining) * field.is_ours
        lead = strength - np.log1p(other_products + explained) - np.log1p(other_listings)
        signals = {
            "constant": np.ones(len(field)),
            "strength": strength / 3,
            "lead": np.clip(lead, -9, 9) / 3,
            "other_titles": above_the_others / 3,
            "other_products": np.log1p(other_products) / 3,
            "other_listings": np.log1p(other_listings) / 3,
            "products_not_ours": np.log1p(explained) / 3,
            "ahead_of_products": _margin(strength, self._for_listing.against(odds)),
            "ahead_of_listings": _margin(strength, self._for_product.against(odds * self._live)),
            "overlap": self._overlap(lead)[field.shop],
        }
        return {name: values.astype(np.float32) for name, values in signals.items()}

    def _rivals(self, odds: Odds) -> tuple[Odds, Odds]:
        """Sum the odds of the listing's other products, and of the product's other listings in that shop.

        This is belief propagation: a rival that has a better partner elsewhere counts for less.
        A withdrawn listing is no rival.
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
        field = self._field
        sizes = np.bincount(field.listings.shops, minlength=field.listings.shop_count)
        in_common = group_sums(
            field.shop.astype(np.int64), chance_of(lead.astype(np.float32)) * field.is_ours, len(sizes)
        )
        share = np.clip((in_common + 12) / (np.minimum(sizes, sizes[0]) + 30), 0.1, 0.9)
        log_odds: Floats = np.log(share / (1 - share)).astype(np.float32)
        return log_odds


def _margin(strength: Floats, rivals: Odds) -> Odds:
    return np.clip(strength - np.log(rivals + 1e-6), -4, 4) / 3

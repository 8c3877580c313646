"""A pair is stronger when each of its items is the other's best by a margin."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pricedawn.match.corpus import Rows
from pricedawn.match.pairs import Flags, Floats

_NO_RIVAL = np.float32(-20)
_MOST_DISCOUNT = 4


@dataclass(frozen=True)
class Contest:
    """The pairs that each item of one list is in."""

    item: Rows
    partner: NDArray[np.uint32]  # the other item's meaning: two listings of one thing are no rivals
    partner_live: Flags

    def margins(self, scores: Floats, rival_scores: Floats) -> Floats:
        """How far each pair is ahead of its item's best other pair. A withdrawn partner is no rival to a live one."""
        rivals = self._best_rival(rival_scores)
        if not self.partner_live.all():
            live_rivals = self._best_rival(np.where(self.partner_live, rival_scores, _NO_RIVAL))
            rivals = np.where(self.partner_live, live_rivals, rivals)
        return scores - rivals

    def _best_rival(self, scores: Floats) -> Floats:
        best = np.full(self.item.max(initial=0) + 1, _NO_RIVAL)
        second, winner = best.copy(), np.zeros(len(best), np.uint32)
        np.maximum.at(best, self.item, scores)
        winning = scores == best[self.item]
        np.maximum.at(winner, self.item[winning], self.partner[winning])
        winning = self.partner == winner[self.item]
        np.maximum.at(second, self.item[~winning], scores[~winning])
        return np.where(winning, second[self.item], best[self.item])


def margins(scores: Floats, ours: Contest, theirs: Contest) -> tuple[Floats, Floats]:
    """Each pair's lead for our item and for theirs. A rival that has a better partner elsewhere counts for less."""
    our_lead, their_lead = ours.margins(scores, scores), theirs.margins(scores, scores)
    return (
        ours.margins(scores, scores + np.clip(their_lead, -_MOST_DISCOUNT, 0)),
        theirs.margins(scores, scores + np.clip(our_lead, -_MOST_DISCOUNT, 0)),
    )

"""Which words two shops add and drop at will, as the likely pairs between them show.

One shop writes "vino tinto" where the other writes "vino", again and again. Neither ever drops a brand.
"""

import numpy as np
from numpy.typing import NDArray

from pricedawn.match.corpus import TERMS, Corpus, Rows
from pricedawn.match.pairs import Floats

_USUALLY_DROPPED = 0.2


def dropping_habits(corpus: Corpus, items: Rows, lost: NDArray[np.int32], chances: Floats) -> Floats:
    """For each word that a pair loses: above 0 if likely pairs often lose it, below 0 if they seldom do."""
    pairs, places = np.nonzero(lost >= 0)
    terms = lost[pairs, places]
    words = np.unique(terms, return_inverse=True)[1]
    holders = corpus.count_terms(np.zeros(TERMS, np.int32))[terms] - 1
    # An item's own pairs are left out, or each would vouch for itself.
    own = np.unique(items[pairs] * TERMS + terms, return_inverse=True)[1]
    dropped = np.bincount(words, chances[pairs])[words] - np.bincount(own, chances[pairs])[own]
    matched = np.maximum(holders, 0) * chances.sum() / max(len(corpus), 1)
    habits = np.zeros(lost.shape, np.float32)
    habits[pairs, places] = np.log((dropped + _USUALLY_DROPPED) / (matched + 1) / _USUALLY_DROPPED)
    return habits


def losing_cost(habits: Floats, lost: NDArray[np.int32]) -> Floats:
    """How surprising it is that each pair loses its words. The most freely dropped cost nothing."""
    costs: Floats = (np.maximum(1.2 - habits, 0) * (lost >= 0)).sum(axis=1) / 2
    return costs

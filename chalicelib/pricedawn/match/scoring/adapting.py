"""Adapt a shipped network to the market, without ever judging a pair by a network that saw its label."""

import numpy as np

from pricedawn.match.arrays import Flags, Floats, Rows
from pricedawn.match.scoring.network import Examples, Network, Table

FOLDS = 4
_PULL = 30.0
_STEPS = 250
_RATE = 0.01
_PULL_ON_BELIEFS = 10.0


def fitted_to_beliefs(prior: Network, table: Floats, belief: Floats) -> Network:
    """Adapt a network with no labels: each row counts as a true pair by its chance, and as a false one by the rest.

    Chances come from the contest, which knows what two titles alone can't: that a listing has no other partner.
    """
    examples = Examples(
        table=np.concatenate([table, table]),
        same=np.repeat([True, False], len(table)),
        missed=np.zeros(2 * len(table), np.float32),
        weights=np.concatenate([belief, 1 - belief]),
    )
    return prior.fitted(examples, pull=_PULL_ON_BELIEFS, steps=_STEPS, rate=_RATE)


def adapted_log_odds(prior: Network, table: Table, *, examples: Examples, labelled: Flags, folds: Rows) -> Floats:
    """Score every row of the table. `examples` are its `labelled` rows, and each row is in one of the `folds`."""
    if not labelled.any():
        return prior.log_odds(table)
    networks = []
    for fold in range(FOLDS):
        others = np.flatnonzero(folds[labelled] != fold)
        if len(others):
            networks.append(prior.fitted(examples, rows=others, pull=_PULL, steps=_STEPS, rate=_RATE))
        else:
            networks.append(prior)
    log_odds = Network.mean_of(networks).log_odds(table)
    for fold, network in enumerate(networks):
        log_odds[labelled & (folds == fold)] = network.log_odds(examples.table[folds[labelled] == fold])
    return log_odds

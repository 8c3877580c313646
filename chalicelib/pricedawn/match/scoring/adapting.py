"""Adapt a shipped network to the market's own labels, without ever judging a pair by a network that saw its label."""

from pricedawn.match.arrays import Flags, Floats, Rows
from pricedawn.match.scoring.network import Examples, Network, Table

FOLDS = 4
_PULL = 10.0
_STEPS = 250
_RATE = 0.01


def adapted_log_odds(prior: Network, table: Table, *, examples: Examples, labelled: Flags, folds: Rows) -> Floats:
    """Score every row of the table. `examples` are its `labelled` rows, and each row is in one of the `folds`."""
    if not labelled.any():
        return prior.log_odds(table)
    networks = []
    for fold in range(FOLDS):
        others = examples.kept(folds[labelled] != fold)
        networks.append(prior.fitted(others, pull=_PULL, steps=_STEPS, rate=_RATE) if len(others.same) else prior)
    log_odds = Network.mean_of(networks).log_odds(table)
    for fold, network in enumerate(networks):
        log_odds[labelled & (folds == fold)] = network.log_odds(examples.table[folds[labelled] == fold])
    return log_odds

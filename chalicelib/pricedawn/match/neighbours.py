"""Nearest neighbours by cosine. A large corpus is cut into clusters, and a query looks only in the nearest."""

import numpy as np

from pricedawn.match.corpus import Rows
from pricedawn.match.embedding import UNIT, Vectors, unit_rows
from pricedawn.match.pairs import Floats
from pricedawn.match.ranking import Ranking, best_of_each

_EXACT_UP_TO = 2000  # items
_PROBES = 3
_BLOCK = 4096


class Neighbours:
    def __init__(self, vectors: Vectors, queries: int) -> None:
        """Cut as finely as this many queries will repay."""
        self._vectors = vectors
        clusters = 1 if len(vectors) <= _EXACT_UP_TO else int(np.sqrt(min(queries * 8, len(vectors))))
        clusters = clusters if clusters > 2 * _PROBES else 1
        sample = vectors[:: max(len(vectors) // (clusters * 12), 1)].astype(np.float32)
        self._centres = unit_rows(sample[np.linspace(0, len(sample) - 1, clusters).astype(int)])
        for _ in range(3):
            np.add.at(self._centres, (sample @ self._centres.T).argmax(axis=1), sample)
            self._centres = unit_rows(self._centres)
        blocks = (vectors[start : start + _BLOCK].astype(np.float32) for start in range(0, len(vectors), _BLOCK))
        homes = np.concatenate([(block @ self._centres.T).argmax(axis=1) for block in blocks])
        self._members = _groups(homes, clusters)

    def search(self, queries: Vectors, depth: int) -> Ranking:
        asked = queries.astype(np.float32)
        probes = min(_PROBES, len(self._centres))
        nearest = np.argpartition(-(asked @ self._centres.T), probes - 1, axis=1)[:, :probes]
        found = [(np.zeros(0, np.int64),) * 3]
        for members, probing in zip(self._members, _groups(nearest.ravel(), len(self._centres)), strict=True):
            rows = probing // probes
            for start in range(0, len(members) if len(rows) else 0, _BLOCK):
                block = members[start : start + _BLOCK]
                products = asked[rows] @ self._vectors[block].astype(np.float32).T
                floor = np.partition(products, -min(depth, len(block)), axis=1)[:, -min(depth, len(block)), None]
                near, items = np.divmod(np.flatnonzero(products >= np.maximum(floor, 1)), len(block))
                found.append((rows[near], block[items], products[near, items].astype(np.int64)))
        rows, items, scores = (np.concatenate(column) for column in zip(*found, strict=True))
        return best_of_each(rows, items, scores, depth)


def cosines(first: Vectors, second: Vectors) -> Floats:
    """Row by row, from 0 to 1."""
    products = np.einsum("ij,ij->i", first.astype(np.float32), second.astype(np.float32))
    clipped: Floats = np.clip(products / UNIT**2, 0, 1).astype(np.float32)
    return clipped


def _groups(labels: Rows, count: int) -> list[Rows]:
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels, minlength=count))[:-1])

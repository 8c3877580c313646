"""What barcodes and people say about pairs. It outranks the text, and it is what the text is measured against."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pricedawn.match.corpus import Rows
from pricedawn.match.item import Item
from pricedawn.match.pairs import Flags, Pairs

Decisions = Mapping[tuple[str, str], bool]
"""By our key and theirs: whether a person said that they are the same."""


@dataclass(frozen=True)
class Labels:
    same_barcode: Flags
    other_barcode: Flags
    confirmed: Flags
    refused: Flags

    @classmethod
    def of(cls, pairs: Pairs, ours: Sequence[Item], theirs: Sequence[Item], decisions: Decisions) -> "Labels":
        first, second = _barcodes(ours)[pairs.ours], _barcodes(theirs)[pairs.theirs]
        both, codes = (first > 0) & (second > 0), pairs.ours << 32 | pairs.theirs
        confirmed, refused = (
            np.isin(codes, [our << 32 | their for our, their in _rows(ours, theirs, _said(decisions, answer))])
            for answer in (True, False)
        )
        return cls(both & (first == second), both & (first != second), confirmed, refused)


def linked_rows(ours: Sequence[Item], theirs: Sequence[Item], decisions: Decisions) -> tuple[Rows, Rows]:
    """The pairs that share a barcode or that a person confirmed, whatever their titles say."""
    by_barcode = defaultdict(list)
    for row, item in enumerate(ours):
        if barcode := item.barcode:
            by_barcode[barcode].append(row)
    found = [(our, row) for row, item in enumerate(theirs) if item.gtin for our in by_barcode.get(item.gtin, ())]
    table = np.array(found + _rows(ours, theirs, _said(decisions, True)), np.int64).reshape(-1, 2)
    return table[:, 0], table[:, 1]


def _barcodes(items: Sequence[Item]) -> Rows:
    return np.array([int(item.barcode or 0) if item.gtin else 0 for item in items], np.int64)


def _said(decisions: Decisions, answer: bool) -> list[tuple[str, str]]:
    return [pair for pair, same in decisions.items() if same is answer]


def _rows(ours: Sequence[Item], theirs: Sequence[Item], pairs: Sequence[tuple[str, str]]) -> list[tuple[int, int]]:
    if not pairs:
        return []
    our_rows, their_rows = _places(ours, (key for key, _ in pairs)), _places(theirs, (key for _, key in pairs))
    return [(our_rows[our], their_rows[their]) for our, their in pairs if our in our_rows and their in their_rows]


def _places(items: Sequence[Item], keys: Iterable[str]) -> dict[str, int]:
    wanted = set(keys)
    return {item.key: row for row, item in enumerate(items) if item.key in wanted}

"""Names for the kinds of array that the matcher uses, and the few operations that numpy lacks."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


def spans(starts: Rows, lengths: Rows) -> Rows:
    """Give every position of every span, in order."""
    positions: Rows = np.arange(lengths.sum()) + np.repeat(starts - starts_of(lengths), lengths)
    return positions


def starts_of(lengths: NDArray[np.integer]) -> Rows:
    """Give the position at which each of several runs starts, when they are laid end to end."""
    return np.cumsum(lengths, dtype=np.int64) - lengths


def pair_keys(first: NDArray[np.integer], second: NDArray[np.integer]) -> Rows:
    """Pack two numbers into one, which sorts by the first and then by the second."""
    return first.astype(np.int64) << 32 | second.astype(np.int64)


def numbered(keys: NDArray[np.integer]) -> Rows:
    """Number the distinct keys from 0, and give each key's number."""
    return np.unique(keys, return_inverse=True)[1]


def distinct(keys: Rows) -> Rows:
    """Give the distinct keys in order. On millions of them this is much quicker than `np.unique`."""
    ordered = np.sort(keys)
    return ordered[np.diff(ordered, prepend=-1) != 0]


def look_up(sorted_keys: Rows, wanted: Rows) -> Rows:
    """Give the place of each wanted key among the sorted ones, or -1."""
    if not len(sorted_keys):
        return np.full(len(wanted), -1)
    places = np.minimum(np.searchsorted(sorted_keys, wanted), len(sorted_keys) - 1)
    return np.where(sorted_keys[places] == wanted, places, -1)


def is_among(keys: Rows, others: Rows) -> Flags:
    return look_up(np.sort(others), keys) >= 0


def group_sums(groups: Rows, values: NDArray[np.generic], count: int = 0) -> Floats:
    return np.bincount(groups, values.astype(np.float64), count).astype(np.float32)


def group_maxima(groups: Rows, values: Floats, count: int, floor: float) -> Floats:
    maxima = np.full(count, floor, np.float32)
    np.maximum.at(maxima, groups, values.astype(np.float32))
    return maxima


def ranks_in_groups(sorted_groups: Rows) -> Rows:
    """Give each row's place, from 0, among the rows of its group."""
    return np.arange(len(sorted_groups)) - np.searchsorted(sorted_groups, sorted_groups)


def chance_of(log_odds: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return chances

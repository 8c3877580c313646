"""Names for the kinds of array that the matcher uses, and the few operations that numpy lacks."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

_DENSE = 10  # with at most this many possible values for each key, a table of them all beats sorting


def spans(starts: Rows, lengths: Rows) -> Rows:
    """Give every position of every span, in order."""
    positions: Rows = np.arange(lengths.sum()) + np.repeat(starts - starts_of(lengths), lengths)
    return positions


def starts_of(lengths: NDArray[np.integer]) -> Rows:
    """Give the position at which each of several runs starts, when they are laid end to end."""
    return np.cumsum(lengths, dtype=np.int64) - lengths


def run_starts(values: Rows) -> Rows:
    """Give the position at which each run of equal values starts."""
    is_start = np.ones(len(values), bool)
    is_start[1:] = values[1:] != values[:-1]
    return np.flatnonzero(is_start)


def pair_keys(first: NDArray[np.integer], second: NDArray[np.integer]) -> Rows:
    """Pack two numbers into one, which sorts by the first and then by the second."""
    keys: Rows = first.astype(np.int64) << 32 | second.astype(np.int64)
    return keys


def slices(length: int, size: int) -> list[slice]:
    """Cut a length into slices of this size, so that work on each needs little memory. There is at least one."""
    return [slice(start, start + size) for start in range(0, max(length, 1), size)]


def numbered(keys: NDArray[np.integer]) -> Rows:
    """Number the distinct keys from 0, in their order, and give each key's number.

    Scoring spends much of its time here, so `np.unique` is left for the keys that allow no quicker way.
    """
    if not len(keys) or keys.min() < 0:
        return np.unique(keys, return_inverse=True)[1]
    small_keys = _closed_up(keys.astype(np.int64))
    highest = int(small_keys.max())
    if highest < _DENSE * len(keys):
        return _numbered_by_marking(small_keys, highest)
    if highest.bit_length() + len(keys).bit_length() < 64:
        return _numbered_by_sorting(small_keys)
    return np.unique(keys, return_inverse=True)[1]


def _numbered_by_marking(keys: Rows, highest: int) -> Rows:
    is_used = np.zeros(highest + 1, bool)
    is_used[keys] = True
    used = np.flatnonzero(is_used)
    numbers = np.empty(highest + 1, np.int32)
    numbers[used] = np.arange(len(used))
    return numbers[keys].astype(np.int64)


def _numbered_by_sorting(keys: Rows) -> Rows:
    """Sort each key with its place in one integer, which is quicker than `argsort`. The keys are overwritten."""
    place_bits = len(keys).bit_length()
    keys <<= place_bits
    keys |= np.arange(len(keys))
    keys.sort()
    places = keys & (1 << place_bits) - 1
    keys >>= place_bits
    numbers = np.zeros(len(keys), np.int64)
    numbers[places[1:]] = np.cumsum(keys[1:] != keys[:-1])
    return numbers


def _closed_up(keys: Rows) -> Rows:
    """Make the keys small, in place and in the same order, by taking out the gap between `pair_keys`' halves."""
    second = keys & 0xFFFFFFFF
    keys >>= 32
    keys <<= int(second.max()).bit_length()
    keys |= second
    keys -= keys.min()
    return keys


def distinct(keys: Rows) -> Rows:
    """Give the distinct keys in order. On millions of them this is much quicker than `np.unique`."""
    ordered = np.sort(keys)
    return ordered[run_starts(ordered)]


def look_up(sorted_keys: NDArray[np.integer], wanted: NDArray[np.integer]) -> Rows:
    """Give the place of each wanted key among the sorted ones, or -1."""
    if not len(sorted_keys):
        return np.full(len(wanted), -1)
    places = np.minimum(np.searchsorted(sorted_keys, wanted), len(sorted_keys) - 1)
    return np.where(sorted_keys[places] == wanted, places, -1)


def is_among(keys: Rows, others: Rows) -> Flags:
    return look_up(np.sort(others), keys) >= 0


def group_sums(groups: Rows, values: NDArray[np.generic], count: int = 0) -> Floats:
    return np.bincount(groups, values.astype(np.float64), count).astype(np.float32)


def group_maxima(groups: Rows, values: NDArray[np.floating], count: int, floor: float) -> Floats:
    maxima = np.full(count, floor, np.float32)
    np.maximum.at(maxima, groups, values.astype(np.float32))
    return maxima


def ranks_in_groups(sorted_groups: Rows) -> Rows:
    """Give each row's place, from 0, among the rows of its group."""
    return np.arange(len(sorted_groups)) - np.searchsorted(sorted_groups, sorted_groups)


def chance_of(log_odds: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return chances

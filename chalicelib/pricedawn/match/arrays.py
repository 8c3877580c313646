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


def slices(length: int, size: int) -> list[slice]:
    """Cut a length into slices of this size, so that work on each needs little memory. There is at least one."""
    return [slice(start, start + size) for start in range(0, max(length, 1), size)]


def numbered(keys: NDArray[np.integer]) -> Rows:
    """Number the distinct keys from 0, in their order, and give each key's number.

    Where it can, it sorts each key with its place in one integer, which is several times as quick as `np.unique`.
    """
    if not len(keys):
        return np.zeros(0, np.int64)
    place_bits = len(keys).bit_length()
    packed = _closed_up(keys.astype(np.int64))
    if keys.min() < 0 or int(packed.max()).bit_length() + place_bits > 63:
        return np.unique(keys, return_inverse=True)[1]
    packed <<= place_bits
    packed |= np.arange(len(keys))
    packed.sort()
    places = packed & (1 << place_bits) - 1
    packed >>= place_bits
    numbers = np.zeros(len(keys), np.int64)
    numbers[places[1:]] = np.cumsum(packed[1:] != packed[:-1])
    return numbers


def _closed_up(keys: Rows) -> Rows:
    """Take out the unused bits between the halves of `pair_keys`. The keys keep their order."""
    second = keys & 0xFFFFFFFF
    keys >>= 32
    keys <<= int(second.max()).bit_length()
    keys |= second
    return keys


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

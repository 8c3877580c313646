"""Which words the market's shops drop or swap at will, and which tell products apart, as its likely pairs show.

One shop writes "vino tinto" where another writes "vino", again and again. Neither ever drops a flavour.
A pair never vouches for itself: what is counted for a word leaves out the product whose title has it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pricedawn.match.arrays import (
    Flags,
    Floats,
    Rows,
    group_maxima,
    group_sums,
    numbered,
    pair_keys,
    slices,
    spans,
    starts_of,
)
from pricedawn.match.scoring.candidates import Candidates
from pricedawn.match.scoring.network import Signals
from pricedawn.match.search.corpus import TERMS
from pricedawn.match.search.listings import Listings

_USUALLY_DROPPED = 0.2
_SUPPOSED_OF_A_KIND = 30  # words, dropped at the usual rate, beside those that the market shows
_SUPPOSED_OF_A_WORD = 2
_LIKELY = 0.05  # below this belief, a pair's shared words are not worth counting
_MOST_SWAPPED = 4  # with more words lost on a side, there is no telling which stands for which
_KINDS_FOR_A_SHOP = 2 * 4 * 4
_WORDS_AT_ONCE = 1 << 16
_SECTIONS = 8

SmallRows = NDArray[np.int32]  # a large market has ten million words in its pairs


@dataclass(frozen=True, kw_only=True)
class _Words:
    """A row for each word of each side of some pairs."""

    side: SmallRows  # twice the pair's row, and one more for its listing
    term: SmallRows
    lost: Flags
    first: Flags

    def kept(self, keep: Flags | Rows | slice) -> "_Words":
        return _Words(**{name: array[keep] for name, array in vars(self).items()})


class _Sides:
    """A row for each pair's title, and then one for its listing."""

    def __init__(self, candidates: Candidates) -> None:
        self.row = np.stack([candidates.pairs.titles, candidates.pairs.listings], axis=1).ravel()
        self.shop = candidates.listings.shops[self.row]
        self.product = candidates.products.of_listing[self.row]


def word_signals(candidates: Candidates, belief: Floats, likeness: Floats) -> Signals:
    """Weigh the words that each pair loses. `belief` is its chance, and `likeness` that of its titles alone."""
    sides = _Sides(candidates)
    words = _words_of(candidates, sides, belief > _LIKELY)
    foreign = _foreignness(candidates.listings, sides, words)
    rate = _rates_of_kinds(candidates.listings, sides=sides, words=words, foreign=foreign, belief=belief)
    telling = np.zeros(len(rate), np.float32)
    parting = (1 - belief) * likeness
    for rows in _parts_by(words.term):
        rate[rows], telling[rows] = _habits(sides, words.kept(rows), rate=rate[rows], belief=belief, parting=parting)

    rate = rate[words.lost]
    telling = telling[words.lost]
    foreign = np.maximum(foreign[words.lost], 0)
    words = words.kept(words.lost)
    swapped = _swap_counts(sides, words, belief)
    cost = -np.log(rate) / (1 + swapped) / 2
    side = words.side.astype(np.int64)
    del words, sides, rate
    count = 2 * len(belief)
    return (
        _of_both_sides("cost", np.minimum(group_sums(side, cost, count), 5))
        | _of_both_sides("dearest", group_maxima(side, cost, count, 0))
        | _of_both_sides("telling", group_maxima(side, telling / 2, count, 0))
        | _of_both_sides("idle", np.minimum(group_sums(side, np.maximum(-telling, 0), count) / 3, 2))
        | _of_both_sides("foreign", np.minimum(group_sums(side, foreign, count) / 3, 2))
        | _of_both_sides("familiar", np.minimum(group_sums(side, np.exp(-foreign), count) / 2, 2))
        | {"swapped": np.log1p(group_maxima(side >> 1, swapped, len(belief), 0))}
    )


def _habits(sides: _Sides, words: _Words, *, rate: Floats, belief: Floats, parting: Floats) -> tuple[Floats, Floats]:
    """Give how often each word is dropped, starting from its kind's `rate`, and how much its loss tells."""
    holder = sides.product[words.side]
    other = sides.product[words.side ^ 1]
    held = belief[words.side >> 1]
    dropped = held * words.lost
    anywhere = _Tally.of(words.term, holder, other)
    dropped_by_others = anywhere.of_others(dropped)
    rate = _smoothed(dropped_by_others, anywhere.of_others(held), rate, _SUPPOSED_OF_A_WORD)
    by_this_shop = anywhere.split_by(sides.shop[words.side ^ 1])
    rate = _smoothed(by_this_shop.of_others(dropped), by_this_shop.of_others(held), rate, _SUPPOSED_OF_A_WORD)
    parted_by_others = anywhere.of_others(parting[words.side >> 1] * words.lost)
    return rate, np.log((parted_by_others + 0.5) / (dropped_by_others + 0.5))


def _parts_by(terms: SmallRows) -> Iterator[Rows]:
    """Split the rows into parts that are quick to sort, with all rows of one term in the same part."""
    part_count = len(terms) // _WORDS_AT_ONCE + 1
    parts = (terms // (TERMS // part_count)).astype(np.uint16)
    # Sorting all rows at once would take sixteen bytes for each.
    for section in range(_SECTIONS):
        rows = np.flatnonzero(parts % _SECTIONS == section)
        rows = rows[np.argsort(parts[rows], kind="stable")]
        if len(rows):
            yield from np.split(rows, np.flatnonzero(np.diff(parts[rows])) + 1)


def _words_of(candidates: Candidates, sides: _Sides, with_shared_words: Flags) -> _Words:
    corpus = candidates.listings.corpus
    lost_bits = np.stack([candidates.pairs.title_lost, candidates.pairs.listing_lost], axis=1).ravel()
    all_bits = ((1 << corpus.word_counts[sides.row].astype(np.int32)) - 1).astype(np.uint16)
    wanted = np.where(np.repeat(with_shared_words, 2), all_bits, lost_bits)
    bits = np.flatnonzero(np.unpackbits(wanted.view(np.uint8), bitorder="little").view(bool)).astype(np.int32)
    side = bits >> 4
    places = (bits & 15).astype(np.uint8)
    starts = corpus.starts[sides.row].astype(np.int32)
    return _Words(
        side=side, term=corpus.terms[starts[side] + places], lost=lost_bits[side] >> places & 1 > 0, first=places == 0
    )


def _foreignness(listings: Listings, sides: _Sides, words: _Words) -> Floats:
    """Say how much rarer each word is in the other's shop than in its own, as a logarithm.

    A word that the other shop never writes can't be what it tells its products apart by.
    """
    own_shops = sides.shop[words.side]
    other_shops = sides.shop[words.side ^ 1]
    own = np.zeros(len(own_shops), np.float32)
    other = np.zeros(len(own_shops), np.float32)
    counts = np.zeros(TERMS, np.int32)
    for shop, (terms, holders) in enumerate(listings.words_by_shop):
        counts[terms] = holders
        for part in slices(len(own), _WORDS_AT_ONCE):
            for found, shops in ((own, own_shops), (other, other_shops)):
                rows = np.flatnonzero(shops[part] == shop) + part.start
                found[rows] = counts[words.term[rows]]
        counts[terms] = 0
    own -= 1
    other -= ~words.lost
    np.maximum(other, 0, out=other)
    sizes = np.bincount(listings.shops, minlength=listings.shop_count)
    foreign = np.zeros(len(own), np.float32)
    for part in slices(len(own), _WORDS_AT_ONCE):
        own_sizes = sizes[own_shops[part]]
        other_sizes = sizes[other_shops[part]]
        smaller = np.minimum(own_sizes, other_sizes)
        own[part] *= smaller / own_sizes
        foreign[part] = np.log((own[part] + 1) / (other[part] * smaller / other_sizes + 1))
    return foreign


def _rates_of_kinds(listings: Listings, *, sides: _Sides, words: _Words, foreign: Floats, belief: Floats) -> Floats:
    """Give, for each word, how often words of its kind are dropped."""
    kinds = np.zeros(len(foreign), np.int32)
    held = np.zeros(listings.shop_count * _KINDS_FOR_A_SHOP)
    dropped = np.zeros_like(held)
    for part in slices(len(kinds), _WORDS_AT_ONCE):
        some = words.kept(part)
        kinds[part] = _kinds_of(listings, some, sides.shop[some.side ^ 1], foreign[part])
        weights = belief[some.side >> 1]
        held += np.bincount(kinds[part], weights, len(held))
        dropped += np.bincount(kinds[part], weights * some.lost, len(held))
    return _smoothed(dropped.astype(np.float32), held.astype(np.float32), _USUALLY_DROPPED, _SUPPOSED_OF_A_KIND)[kinds]


def _kinds_of(listings: Listings, words: _Words, other_shops: NDArray[np.int16], foreign: Floats) -> Rows:
    """Sort words into kinds that are dropped alike: by shop, by being first, by rarity and by foreignness."""
    rarity = np.digitize(listings.rarity(words.term), [0.55, 0.75, 0.95])
    foreignness = np.digitize(foreign, [-0.3, 0.5, 1.5])
    kinds: Rows = ((other_shops.astype(np.int64) * 2 + words.first) * 4 + rarity) * 4 + foreignness
    return kinds


def _smoothed(dropped: Floats, held: Floats, expected: Floats | float, supposed: int) -> Floats:
    rate: Floats = (dropped + supposed * expected) / (held + supposed)
    return rate


@dataclass(frozen=True, kw_only=True)
class _Tally:
    """Sums weights by key, leaving out for each row all the pairs that its holder's product is in."""

    keys: Rows
    two_products: Flags
    own: Rows  # a number for each key and product: every row's holder, and then the other product of those with two

    @classmethod
    def of(cls, keys: Rows | SmallRows, holder: Rows, other: Rows) -> "_Tally":
        numbers = numbered(keys)
        two_products = holder != other
        own = np.concatenate([pair_keys(numbers, holder), pair_keys(numbers, other)[two_products]])
        return cls(keys=numbers, two_products=two_products, own=numbered(own))

    def split_by(self, shops: NDArray[np.int16]) -> "_Tally":
        keys = numbered(pair_keys(self.keys, shops))
        own = numbered(pair_keys(self.own, np.concatenate([shops, shops[self.two_products]])))
        return _Tally(keys=keys, two_products=self.two_products, own=own)

    def of_others(self, weights: Floats) -> Floats:
        own = group_sums(self.own, np.concatenate([weights, weights[self.two_products]]))
        others: Floats = group_sums(self.keys, weights)[self.keys] - own[self.own[: len(weights)]]
        return others.clip(min=0)


def _swap_counts(sides: _Sides, lost: _Words, belief: Floats) -> Floats:
    """Count, for each lost word, the other likely pairs in which it stands against the same word of the other side."""
    first, second = _facing_words(lost.side, 2 * len(belief))
    lower_terms = np.minimum(lost.term[first], lost.term[second])
    counts = np.zeros(len(lost.side), np.float32)
    for rows in _parts_by(lower_terms):
        title_words = first[rows]
        swaps = pair_keys(lower_terms[rows], np.maximum(lost.term[title_words], lost.term[second[rows]]))
        titles = lost.side[title_words]
        seen = _Tally.of(swaps, sides.product[titles], sides.product[titles + 1]).of_others(belief[titles >> 1])
        np.maximum.at(counts, title_words, seen)
        np.maximum.at(counts, second[rows], seen)
    return counts


def _facing_words(sides: SmallRows, side_count: int) -> tuple[SmallRows, SmallRows]:
    """Pair each word that a title loses with each that its listing loses, where both lose few."""
    counts = np.bincount(sides, minlength=side_count)
    starts = starts_of(counts)
    brief = (counts[0::2] <= _MOST_SWAPPED) & (counts[1::2] <= _MOST_SWAPPED)
    first, second = [], []
    for part in slices(len(sides), _WORDS_AT_ONCE):
        of_titles = np.flatnonzero(brief[sides[part] >> 1] & (sides[part] & 1 == 0)) + part.start
        facing = sides[of_titles] + 1
        first.append(np.repeat(of_titles, counts[facing]).astype(np.int32))
        second.append(spans(starts[facing], counts[facing]).astype(np.int32))
    return np.concatenate(first), np.concatenate(second)


def _of_both_sides(name: str, values: Floats) -> Signals:
    titles = values[0::2]
    listings = values[1::2]
    return {f"{name}_less": np.minimum(titles, listings), f"{name}_more": np.maximum(titles, listings)}

"""Which words the market's shops drop or swap at will, and which tell products apart, as its likely pairs show.

One shop writes "vino tinto" where another writes "vino", again and again. Neither ever drops a flavour.
A pair never vouches for itself: what is counted for a word leaves out the product whose title has it.
"""

from dataclasses import dataclass

import numpy as np

from pricedawn.match.arrays import Flags, Floats, Rows, group_maxima, group_sums, numbered, pair_keys, spans, starts_of
from pricedawn.match.scoring.field import Field
from pricedawn.match.scoring.network import Signals
from pricedawn.match.search.corpus import TERMS
from pricedawn.match.search.listings import Listings

_USUALLY_DROPPED = 0.2
_SUPPOSED_OF_A_KIND = 30  # words, dropped at the usual rate, beside those that the market shows
_SUPPOSED_OF_A_WORD = 2
_LIKELY = 0.05  # below this belief, a pair's shared words are not worth counting
_MOST_SWAPPED = 4  # with more words lost on a side, there is no telling which stands for which


@dataclass(frozen=True, kw_only=True)
class _Words:
    """A row for each word of each side of some pairs."""

    side: Rows  # twice the pair's row, and one more for its listing
    term: Rows
    lost: Flags
    first: Flags
    holder: Rows  # the row of the listing that has the word
    other: Rows

    @property
    def pair(self) -> Rows:
        return self.side >> 1


def word_signals(field: Field, belief: Floats, likeness: Floats) -> Signals:
    """Weigh the words that each pair loses. `belief` is its chance, and `likeness` that of its titles alone."""
    words = _words_of(field, belief > _LIKELY)
    listings = field.listings
    holder = field.products.of_listing[words.holder]
    other = field.products.of_listing[words.other]
    held = belief[words.pair]
    dropped = held * words.lost
    parting = ((1 - belief) * likeness)[words.pair] * words.lost
    foreign = _foreignness(listings, words)

    kinds = _kinds_of(listings, words, foreign)
    rate = _smoothed(group_sums(kinds, dropped), group_sums(kinds, held), _USUALLY_DROPPED, _SUPPOSED_OF_A_KIND)[kinds]
    anywhere = _Tally(words.term, holder, other)
    dropped_by_others = anywhere.of_others(dropped)
    rate = _smoothed(dropped_by_others, anywhere.of_others(held), rate, _SUPPOSED_OF_A_WORD)
    by_this_shop = _Tally(pair_keys(words.term, listings.shops[words.other]), holder, other)
    rate = _smoothed(by_this_shop.of_others(dropped), by_this_shop.of_others(held), rate, _SUPPOSED_OF_A_WORD)
    telling = np.log((anywhere.of_others(parting) + 0.5) / (dropped_by_others + 0.5))

    lost = words.lost
    sides = words.side[lost]
    swapped = _swap_counts(sides, words.term[lost], holder[lost], belief)
    cost = -np.log(rate[lost]) / (1 + swapped) / 2
    count = 2 * len(belief)
    return (
        _of_both_sides("cost", np.minimum(group_sums(sides, cost, count), 5))
        | _of_both_sides("dearest", group_maxima(sides, cost, count, 0))
        | _of_both_sides("telling", group_maxima(sides, telling[lost] / 2, count, 0))
        | _of_both_sides("idle", np.minimum(group_sums(sides, np.maximum(-telling[lost], 0), count) / 3, 2))
        | _of_both_sides("foreign", np.minimum(group_sums(sides, np.maximum(foreign[lost], 0), count) / 3, 2))
        | _of_both_sides("familiar", np.minimum(group_sums(sides, np.exp(-np.maximum(foreign[lost], 0)), count) / 2, 2))
        | {"swapped": np.log1p(group_maxima(sides >> 1, swapped, len(belief), 0))}
    )


def _words_of(field: Field, with_shared_words: Flags) -> _Words:
    pairs = field.pairs
    corpus = field.listings.corpus
    rows = np.stack([pairs.titles, pairs.listings], axis=1).ravel()
    lost_bits = np.stack([pairs.title_lost, pairs.listing_lost], axis=1).ravel()
    all_bits = ((1 << corpus.word_counts[rows].astype(np.int64)) - 1).astype(np.uint16)
    wanted = np.where(np.repeat(with_shared_words, 2), all_bits, lost_bits)
    places = np.flatnonzero(np.unpackbits(wanted.view(np.uint8), bitorder="little"))
    sides = places >> 4
    places &= 15
    return _Words(
        side=sides,
        term=corpus.terms[corpus.starts[rows[sides]] + places].astype(np.int64),
        lost=lost_bits[sides] >> places & 1 > 0,
        first=places == 0,
        holder=rows[sides],
        other=rows[sides ^ 1],
    )


def _foreignness(listings: Listings, words: _Words) -> Floats:
    """Say how much rarer each word is in the other's shop than in its own, as a logarithm.

    A word that the other shop never writes can't be what it tells its products apart by.
    """
    own_shops = listings.shops[words.holder]
    other_shops = listings.shops[words.other]
    sizes = np.bincount(listings.shops, minlength=listings.shop_count)
    own = np.zeros(len(own_shops), np.float32)
    other = np.zeros(len(own_shops), np.float32)
    for shop in range(listings.shop_count):
        counts = np.zeros(TERMS, np.int32)
        np.add.at(counts, listings.corpus.words_of(np.flatnonzero(listings.shops == shop))[0], np.int32(1))
        own[own_shops == shop] = counts[words.term[own_shops == shop]] - 1
        other[other_shops == shop] = counts[words.term[other_shops == shop]] - ~words.lost[other_shops == shop]
    smaller = np.minimum(sizes[own_shops], sizes[other_shops])
    own *= smaller / sizes[own_shops]
    other = np.maximum(other, 0) * smaller / sizes[other_shops]
    return np.log((own + 1) / (other + 1)).astype(np.float32)


def _kinds_of(listings: Listings, words: _Words, foreign: Floats) -> Rows:
    """Sort words into kinds that are dropped alike: by shop, by being first, by rarity and by foreignness."""
    rarity = np.digitize(listings.rarity(words.term), [0.55, 0.75, 0.95])
    foreignness = np.digitize(foreign, [-0.3, 0.5, 1.5])
    kinds: Rows = ((listings.shops[words.other].astype(np.int64) * 2 + words.first) * 4 + rarity) * 4 + foreignness
    return kinds


def _smoothed(dropped: Floats, held: Floats, expected: Floats | float, supposed: int) -> Floats:
    rate: Floats = (dropped + supposed * expected) / (held + supposed)
    return rate


class _Tally:
    """Sums weights by key, leaving out for each row all the pairs that its holder's product is in."""

    def __init__(self, keys: Rows, holder: Rows, other: Rows) -> None:
        self._keys = numbered(keys)
        self._two_products = holder != other
        own = numbered(
            np.concatenate([pair_keys(self._keys, holder), pair_keys(self._keys, other)[self._two_products]])
        )
        self._as_holder = own[: len(keys)]
        self._as_either = own

    def of_others(self, weights: Floats) -> Floats:
        own = group_sums(self._as_either, np.concatenate([weights, weights[self._two_products]]))
        return np.maximum(group_sums(self._keys, weights)[self._keys] - own[self._as_holder], 0)


def _swap_counts(sides: Rows, terms: Rows, holders: Rows, belief: Floats) -> Floats:
    """Count, for each lost word, the other likely pairs in which it stands against the same word of the other side."""
    counts = np.bincount(sides, minlength=2 * len(belief))
    brief = (counts <= _MOST_SWAPPED) & (counts[np.arange(len(counts)) ^ 1] <= _MOST_SWAPPED)
    of_titles = np.flatnonzero(brief[sides] & (sides & 1 == 0))
    facing = sides[of_titles] + 1
    first = np.repeat(of_titles, counts[facing])
    second = spans(starts_of(counts)[facing], counts[facing])
    swaps = pair_keys(np.minimum(terms[first], terms[second]), np.maximum(terms[first], terms[second]))
    weights = belief[sides[first] >> 1]
    seen = _Tally(swaps, holders[first], holders[second]).of_others(weights)
    return group_maxima(np.concatenate([first, second]), np.concatenate([seen, seen]), len(sides), 0)


def _of_both_sides(name: str, values: Floats) -> Signals:
    titles = values[0::2]
    listings = values[1::2]
    return {f"{name}_less": np.minimum(titles, listings), f"{name}_more": np.maximum(titles, listings)}

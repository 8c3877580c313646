"""Find and compare the market's candidate pairs, doing only the work that earlier runs have not."""

from collections.abc import Callable

import numpy as np

from pricedawn.match.arrays import Flags, Floats, Rows, distinct, group_maxima, is_among, numbered, pair_keys
from pricedawn.match.memory import MarketMemory
from pricedawn.match.search.bm25 import MOST_QUERIES, Bm25, Hits
from pricedawn.match.search.corpus import TERMS, Corpus
from pricedawn.match.search.listings import BATCH, OUR_SHOP, Listings
from pricedawn.match.search.products import NOBODY, Products
from pricedawn.match.titles.evidence import weigh

_LISTINGS_FOR_A_TITLE = 6  # in each shop
_TITLES_FOR_A_LISTING = 5
_NEAR_THE_BEST = 0.55
_PROMISING = 0.42
_PAIRS_AT_ONCE = (1 << 31) // TERMS  # so that a pair and a term fit in 32 bits, which sort quicker


def compare_candidates(listings: Listings, memory: MarketMemory, out_of_time: Callable[[], bool]) -> Products | None:
    """Bring the memory's pairs up to date. None if time ran out, though every call gets some of the work done."""
    if not listings.survivors.all():
        memory.pairs = memory.pairs.among(listings.survivors)
        memory.changed = True
    if not memory.size / 2 <= len(listings) <= memory.size * 2:
        # Words are no longer as rare as they were.
        memory.size = len(listings)
        memory.pairs.compared[:] = False
    memory.changed |= len(listings.corpus) < len(listings)
    all_read = listings.read_new_titles(out_of_time)
    memory.corpus = listings.corpus
    if not all_read:
        return None
    products = Products(listings)
    if not _Search(listings, products, memory, out_of_time).run():
        return None
    if not _compare(listings, memory, out_of_time):
        return None
    listings.forget_readings()
    return products


class _Search:
    """New titles search for listings, and new listings for titles. Each finds what the other would crowd out."""

    def __init__(
        self, listings: Listings, products: Products, memory: MarketMemory, out_of_time: Callable[[], bool]
    ) -> None:
        self._listings = listings
        self._corpus = listings.corpus
        self._products = products
        self._memory = memory
        self._out_of_time = out_of_time
        self._found: list[Rows] = []  # keys of pairs

    def run(self) -> bool:
        """Add the new pairs to the memory. False if time ran out first."""
        finished = self._search_for_listings() and self._search_for_titles()
        if self._found:
            self._add_found(distinct(np.concatenate(self._found)))
        if finished:
            self._add_every_title()
        return finished

    def _search_for_listings(self) -> bool:
        corpus = self._corpus
        shops = self._listings.shops
        waiting = self._products.is_title & ~corpus.asked_as_title
        sold = (shops == OUR_SHOP) | self._listings.of_supplier
        searches = [(waiting & sold, [shops == shop for shop in range(1, self._listings.shop_count)])]
        # Listings that have yet to ask will find the rivals' titles by themselves.
        searches.append((waiting & ~sold, [corpus.asked_as_listing]))
        for asking, lists in searches:
            indexes = self._indexes(asking, lists)
            for rows in _batches(asking):
                for index in indexes:
                    hits = index.search(rows, depth=_LISTINGS_FOR_A_TITLE, near_the_best=_NEAR_THE_BEST)
                    self._found.append(pair_keys(hits.asking, hits.found))
                    if sold[rows[0]]:
                        self._have_ask_again(hits)
                corpus.asked_as_title[rows] = True
                self._memory.changed = True
                if indexes and self._out_of_time():
                    return False
        return True

    def _have_ask_again(self, hits: Hits) -> None:
        """Have the listings that a new product found look for the products that might explain them better."""
        self._corpus.asked_as_listing[hits.found] = False

    def _search_for_titles(self) -> bool:
        asking = ~self._corpus.asked_as_listing & (self._listings.shops != OUR_SHOP)
        indexes = self._indexes(asking, [self._products.is_title])
        for rows in _batches(asking):
            for index in indexes:
                hits = index.search(rows, depth=_TITLES_FOR_A_LISTING, near_the_best=_NEAR_THE_BEST)
                self._found.append(pair_keys(hits.found, hits.asking))
            self._corpus.asked_as_listing[rows] = True
            self._memory.changed = True
            if indexes and self._out_of_time():
                return False
        return True

    def _indexes(self, asking: Flags, lists: list[Flags]) -> list[Bm25]:
        if not asking.any():
            return []
        rows = np.flatnonzero(asking)
        shops = self._listings.shops
        return [Bm25(self._corpus, shops, indexed=np.flatnonzero(some), asking=rows) for some in lists if some.any()]

    def _add_found(self, keys: Rows) -> None:
        """Keep the pairs that share enough, of listings that could be a product of ours or of a supplier."""
        known = self._memory.pairs
        touched = np.zeros(len(self._listings), bool)
        touched[keys >> 32] = True
        touched[keys & 0xFFFFFFFF] = True
        nearby = known.found_by_text & (touched[known.titles] | touched[known.listings])
        keys = distinct(np.concatenate([keys, known.keys[nearby]]))
        keys = keys[self._promising(keys >> 32, keys & 0xFFFFFFFF)]
        sold = self._products.sellers[self._products.of_listing[keys >> 32]] != NOBODY
        could_be_sold = np.zeros(len(self._listings), bool)
        could_be_sold[keys[sold] & 0xFFFFFFFF] = True
        keys = keys[could_be_sold[keys & 0xFFFFFFFF]]
        pairs = known.including(keys)
        pairs.found_by_text[is_among(pairs.keys, keys)] = True
        self._memory.pairs = pairs

    def _promising(self, titles: Rows, listings: Rows) -> Flags:
        """Tell which pairs share nearly as much as the best pair of one side does, or a good part of that of both."""
        shared = _shared_rarity(self._corpus, titles, listings) + 1
        standing = np.ones(len(titles), np.float32)
        for side in (numbered(pair_keys(titles, self._listings.shops[listings])), listings):
            standing *= shared / group_maxima(side, shared, side.max(initial=0) + 1, 1)[side]
        return standing >= _PROMISING

    def _add_every_title(self) -> None:
        """Pair each listing with all titles of its candidate products, but for those of its own shop."""
        pairs = self._memory.pairs.including(self._products.known_pairs())
        candidates = distinct(pair_keys(self._products.of_listing[pairs.titles], pairs.listings))
        titles, places = self._products.titles_of(candidates >> 32)
        listings = candidates[places] & 0xFFFFFFFF
        elsewhere = self._listings.shops[titles] != self._listings.shops[listings]
        self._memory.pairs = pairs.including(pair_keys(titles, listings)[elsewhere])


def _batches(flags: Flags) -> list[Rows]:
    rows = np.flatnonzero(flags)
    return [rows[start : start + MOST_QUERIES] for start in range(0, len(rows), MOST_QUERIES)]


def _shared_rarity(corpus: Corpus, first: Rows, second: Rows) -> Floats:
    """Sum, for each pair, the rarity of the terms that both have. This is far quicker than comparing them."""
    sums = np.zeros(len(first), np.float32)
    for start in range(0, len(sums), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        sides = [corpus.terms_of(rows[part]) for rows in (first, second)]
        keys = np.concatenate([places.astype(np.int32) * TERMS + terms for terms, places in sides])
        keys.sort()
        shared = keys[1:][keys[1:] == keys[:-1]]
        rarity = np.log1p(len(corpus) / corpus.holders[shared % TERMS])
        sums[part] = np.bincount(shared // TERMS, rarity, len(sums[part]))
    return sums


def _compare(listings: Listings, memory: MarketMemory, out_of_time: Callable[[], bool]) -> bool:
    pairs = memory.pairs
    waiting = np.flatnonzero(~pairs.compared)
    # Titles that begin alike have the same candidates, so in this order few listings are read twice.
    first_terms = np.append(listings.corpus.terms, 0)[listings.corpus.starts[pairs.listings[waiting]]]
    waiting = waiting[np.argsort(pair_keys(first_terms, pairs.listings[waiting]))]
    for start in range(0, len(waiting), BATCH):
        rows = waiting[start : start + BATCH]
        sides = zip(listings.weighed(pairs.titles[rows]), listings.weighed(pairs.listings[rows]), strict=True)
        pairs.record(rows, [weigh(title[0], listing[0], title[1], listing[1]) for title, listing in sides])
        memory.changed = True
        if out_of_time():
            break
    return bool(pairs.compared.all())

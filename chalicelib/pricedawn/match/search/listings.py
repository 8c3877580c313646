"""Every listing of the market in one table, in the order of the corpus."""

from collections.abc import Callable
from functools import cached_property
from itertools import chain

import numpy as np

from pricedawn.match.arrays import Flags, Floats, Rows, look_up
from pricedawn.match.item import Item
from pricedawn.match.market import MarketItems
from pricedawn.match.search.corpus import Corpus, Terms, fingerprints_of, term_ids
from pricedawn.match.titles.reading import TitleReading, read
from pricedawn.match.titles.wording import Weights

OUR_SHOP = 0  # the other shops are numbered from 1, in the market's order
BATCH = 2048
_READINGS_KEPT = 40_000  # of about 3 KB each
_UNSEEN_LISTINGS = 300  # a short list says little of how rare a word is, so this many others are supposed


class Listings:
    def __init__(self, market: MarketItems, known: Corpus) -> None:
        """Keep the rows of `known` whose items are still here and unchanged. New items come after them."""
        self.market = market
        lists = [market.ours, *(shop.items for shop in market.shops)]
        sites = ["", *(f"/{shop.site}" for shop in market.shops)]
        fingerprints = np.concatenate([fingerprints_of(site, items) for site, items in zip(sites, lists, strict=True)])
        by_fingerprint = np.argsort(fingerprints)
        places = look_up(fingerprints[by_fingerprint], known.fingerprints)
        self.survivors: Flags = places >= 0
        self.corpus = known
        if not self.survivors.all():
            self.corpus = known.kept(self.survivors)
        kept = by_fingerprint[places[self.survivors]]
        is_new = np.ones(len(fingerprints), bool)
        is_new[kept] = False
        order = np.concatenate([kept, np.flatnonzero(is_new)])
        self.items: list[Item] = np.fromiter(chain.from_iterable(lists), object, len(order))[order].tolist()
        self.shops = np.repeat(np.arange(len(lists), dtype=np.int16), [len(items) for items in lists])[order]
        self.shop_count = len(lists)
        self._fingerprints = fingerprints[order]
        self._readings: dict[int, TitleReading] = {}
        self._weighed: dict[int, tuple[TitleReading, Weights]] = {}

    def __len__(self) -> int:
        return len(self.items)

    @cached_property
    def live(self) -> Flags:
        return np.array([item.live for item in self.items], bool)

    @cached_property
    def of_supplier(self) -> Flags:
        flags: Flags = np.array([False, *(shop.is_supplier for shop in self.market.shops)])[self.shops]
        return flags

    @cached_property
    def log_prices(self) -> Floats:
        """Not a number where there is no price."""
        prices = np.array([item.price or 0 for item in self.items], np.float64)
        return np.log(np.where((prices > 0) & (prices < np.inf), prices, np.nan)).astype(np.float32)

    @cached_property
    def words_by_shop(self) -> list[tuple[Terms, Rows]]:
        """For each shop, the words of its titles and how many titles have each. All titles must have been read."""
        shops_rows = (np.flatnonzero(self.shops == shop) for shop in range(self.shop_count))
        return [np.unique(self.corpus.words_of(rows)[0], return_counts=True) for rows in shops_rows]

    def read_new_titles(self, out_of_time: Callable[[], bool]) -> bool:
        """Add the new items to the corpus. False if time ran out first."""
        parts = [self.corpus]
        for start in range(len(self.corpus), len(self.items), BATCH):
            readings = [read(item) for item in self.items[start : start + BATCH]]
            if len(self._readings) < _READINGS_KEPT:
                self._readings.update(enumerate(readings, start))
            parts.append(Corpus.of(self._fingerprints[start : start + BATCH], readings))
            if out_of_time():
                break
        if len(parts) > 1:
            self.corpus = Corpus.joined(parts)
        return len(self.corpus) == len(self.items)

    def weighed(self, rows: Rows) -> list[tuple[TitleReading, Weights]]:
        """Give each row's reading, with its description, and the weights of its words."""
        if len(self._weighed) > _READINGS_KEPT:
            self._weighed.clear()
        wanted = rows.tolist()
        new = [row for row in dict.fromkeys(wanted) if row not in self._weighed]
        readings = {row: self._take_reading(row) for row in new}
        self._add_descriptions(readings)
        terms = [(*reading.said.words, *reading.codes) for reading in readings.values()]
        weights = iter(self.rarity(term_ids(list(chain.from_iterable(terms)))).tolist())
        for row, its_terms in zip(new, terms, strict=True):
            self._weighed[row] = (readings[row], dict(zip(its_terms, weights, strict=False)))
        return [self._weighed[row] for row in wanted]

    def forget_readings(self) -> None:
        self._readings.clear()
        self._weighed.clear()

    def rarity(self, terms: Terms) -> Floats:
        """Say how rare each term is in the market, from 0 to 1."""
        size = len(self) + _UNSEEN_LISTINGS
        rarity: Floats = np.log(size / np.maximum(self.corpus.holders[terms], 2)) / np.log(size / 2)
        return rarity

    def _take_reading(self, row: int) -> TitleReading:
        if row in self._readings:
            return self._readings.pop(row)
        return read(self.items[row])

    def _add_descriptions(self, readings: dict[int, TitleReading]) -> None:
        waiting: dict[int, dict[str, TitleReading]] = {}
        for row, reading in readings.items():
            item = self.items[row]
            if item.description_digest and self.shops[row] != OUR_SHOP:
                waiting.setdefault(self.shops[row], {})[item.key] = reading
        for shop, by_key in waiting.items():
            texts = self.market.shops[shop - 1].describe(list(by_key))
            for key, reading in by_key.items():
                reading.describe(texts.get(key))

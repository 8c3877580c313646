"""Which listings are one product, and what people have said, as arrays over the listings."""

import numpy as np

from pricedawn.match.arrays import Flags, Rows, look_up, pair_keys, ranks_in_groups, spans, starts_of
from pricedawn.match.search.listings import OUR_SHOP, Listings

NOBODY = -1
_MOST_TITLES = 3  # of other shops, for one product


class Products:
    """A product's number is the row of its first listing. A listing that nothing ties is a product by itself."""

    def __init__(self, listings: Listings) -> None:
        self._listings = listings
        first_rows: dict[str, int] = {}
        self.of_listing: Rows = np.array(
            [
                first_rows.setdefault(item.product, row) if item.product else row
                for row, item in enumerate(listings.items)
            ],
            np.int64,
        )
        self.barcodes: Rows = np.array(
            [int(item.barcode or 0) if item.gtin else 0 for item in listings.items], np.int64
        )
        self.has_barcode = self._any_listing(self.barcodes > 0)
        self.sellers = self._sellers()
        self.is_ours: Flags = self.sellers == OUR_SHOP
        self.confirmed = self._answered(same=True)
        self.refused = self._answered(same=False)
        self._titles = self._chosen_titles()
        self.is_title = np.zeros(len(listings), bool)
        self.is_title[self._titles] = True
        self._title_counts = np.bincount(self.of_listing[self._titles], minlength=len(listings))
        self._shops_of_products = np.sort(pair_keys(self.of_listing, listings.shops))

    def titles_of(self, products: Rows) -> tuple[Rows, Rows]:
        """Give the rows of these products' titles, and for each the place in `products` of its product."""
        counts = self._title_counts[products]
        rows = self._titles[spans(starts_of(self._title_counts)[products], counts)]
        return rows, np.repeat(np.arange(len(products)), counts)

    def one_shop_lists_both(self, first: Rows, second: Rows) -> Flags:
        """Tell, for pairs of products, whether some shop lists the two side by side, and so holds them to differ."""
        starts = np.searchsorted(self._shops_of_products, first << 32)
        counts = np.searchsorted(self._shops_of_products, first + 1 << 32) - starts
        shops = self._shops_of_products[spans(starts, counts)] & 0xFFFFFFFF
        places = np.repeat(np.arange(len(first)), counts)
        both = np.zeros(len(first), bool)
        both[places[self.is_listed(second[places], shops)]] = True
        return both

    def is_listed(self, products: Rows, shops: np.ndarray) -> Flags:
        return look_up(self._shops_of_products, pair_keys(products, shops)) >= 0

    def known_pairs(self) -> Rows:
        """Give the keys of the pairs, of our listing and another, that a barcode, the graph or a person links."""
        ours = self._listings.shops == OUR_SHOP
        with_barcode = self.barcodes > 0
        return np.concatenate(
            [
                _pairs_with_equal(self.of_listing, ours, ~ours),
                _pairs_with_equal(self.barcodes, ours & with_barcode, ~ours & with_barcode),
                self.confirmed,
                self.refused,
            ]
        )

    def _any_listing(self, flags: Flags) -> Flags:
        found = np.zeros(len(flags), bool)
        found[self.of_listing[flags]] = True
        return found

    def _sellers(self) -> Rows:
        """For each product: our shop if we sell it, or else a supplier that does, or else `NOBODY`."""
        listings = self._listings
        sellers = np.full(len(listings), NOBODY)
        for rows in (listings.of_supplier, listings.shops == OUR_SHOP):
            sellers[self.of_listing[rows]] = listings.shops[rows]
        return sellers

    def _chosen_titles(self) -> Rows:
        """Choose the rows that speak for each product, in the order of the products: ours, and a few other shops'."""
        shops = self._listings.shops
        can_be_matched = ((self.sellers != NOBODY) | self.has_barcode)[self.of_listing]
        others = np.flatnonzero(can_be_matched & (shops != OUR_SHOP))
        others = others[np.lexsort((self._listings.corpus.fingerprints[others], self.of_listing[others]))]
        others = others[np.unique(pair_keys(self.of_listing[others], shops[others]), return_index=True)[1]]
        others = others[(ranks_in_groups(self.of_listing[others]) < _MOST_TITLES) | self._listings.of_supplier[others]]
        rows = np.concatenate([np.flatnonzero(shops == OUR_SHOP), others])
        return rows[np.argsort(self.of_listing[rows], kind="stable")]

    def _answered(self, *, same: bool) -> Rows:
        """Give the keys of the pairs that got this answer."""
        keys = []
        for number, shop in enumerate(self._listings.market.shops, start=1):
            pairs = [pair for pair, answer in shop.decisions.items() if answer is same]
            if pairs:
                ours = self._rows_by_key(OUR_SHOP, {sku for sku, _ in pairs})
                theirs = self._rows_by_key(number, {key for _, key in pairs})
                keys += [ours[sku] << 32 | theirs[key] for sku, key in pairs if sku in ours and key in theirs]
        return np.array(keys, np.int64)

    def _rows_by_key(self, shop: int, keys: set[str]) -> dict[str, int]:
        items = self._listings.items
        rows = np.flatnonzero(self._listings.shops == shop).tolist()
        return {items[row].key: row for row in rows if items[row].key in keys}


def _pairs_with_equal(values: Rows, first: Flags, second: Flags) -> Rows:
    """Give the keys of all pairs, of one row of each kind, whose values are equal."""
    first_rows = np.flatnonzero(first)
    first_rows = first_rows[np.argsort(values[first_rows])]
    second_rows = np.flatnonzero(second)
    starts = np.searchsorted(values[first_rows], values[second_rows])
    counts = np.searchsorted(values[first_rows], values[second_rows], "right") - starts
    return pair_keys(first_rows[spans(starts, counts)], np.repeat(second_rows, counts))

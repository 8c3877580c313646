"""The candidates: each is a product and a listing, which were compared through one or more of the product's titles."""

from functools import cached_property

import numpy as np

from pricedawn.match.arrays import Flags, Floats, Rows, group_maxima, group_sums, is_among, pair_keys
from pricedawn.match.search.listings import OUR_SHOP, Listings
from pricedawn.match.search.pairs import Pairs
from pricedawn.match.search.products import Products
from pricedawn.match.titles.evidence import CERTAIN

RULED_OUT = -12  # in log-odds
_BARCODES_THAT_TEACH = 100  # listings that share one with a product of ours


class Candidates:
    """A row for each candidate. `pairs` has a row for each of its titles, and `of_pair` leads from there to here."""

    def __init__(self, listings: Listings, products: Products, pairs: Pairs) -> None:
        self.listings = listings
        self.products = products
        self.pairs = pairs
        keys, of_pair = np.unique(pair_keys(products.of_listing[pairs.titles], pairs.listings), return_inverse=True)
        self.of_pair: Rows = of_pair  # each pair's candidate
        self.product: Rows = keys >> 32
        self.listing: Rows = keys & 0xFFFFFFFF
        self.shop = listings.shops[self.listing]
        self.is_ours: Flags = products.is_ours[self.product]
        self.listings_product: Rows = products.of_listing[self.listing]
        self.confirmed = self.any_pair(is_among(pairs.keys, products.confirmed))
        self.refused = self.any_pair(is_among(pairs.keys, products.refused)) & ~self.confirmed
        self.same: Flags = (self.confirmed | (self.product == self.listings_product)) & ~self.refused
        both_have_barcodes = products.has_barcode[self.product] & (products.barcodes[self.listing] > 0)
        self.other_barcode: Flags = both_have_barcodes & ~self.same
        self.different: Flags = self.refused | self.other_barcode

    def __len__(self) -> int:
        return len(self.product)

    def kept(self, pairs: Flags | Rows) -> "Candidates":
        return Candidates(self.listings, self.products, self.pairs.kept(pairs))

    @property
    def labelled(self) -> Flags:
        return self.same | self.different

    @property
    def taught_by_barcodes(self) -> bool:
        """Tell whether barcodes give enough true pairs to learn from. People's answers are no sample of the market."""
        return bool((self.same & self.is_ours & ~self.confirmed).sum() >= _BARCODES_THAT_TEACH)

    @property
    def identities(self) -> Rows:
        """Tell products apart. Without a barcode to part them, two that read the same are one thing."""
        meanings = self.listings.corpus.meanings[self.product]
        return np.where(self.products.has_barcode[self.product], self.product, meanings)

    @cached_property
    def could_be_twins(self) -> Flags:
        """Their barcodes differ, but no shop lists both and nobody said no, in any shop, so they may be one product."""
        two_products = pair_keys(self.product, self.listings_product)
        twins = self.other_barcode & ~is_among(two_products, two_products[self.refused])
        twins[twins] = ~self.products.one_shop_lists_both(self.product[twins], self.listings_product[twins])
        return twins

    @cached_property
    def ruled_out(self) -> Flags:
        """A certain difference parts the listing from all of our titles of the product, or from all it has."""
        possible = self.pairs.differences & CERTAIN == 0
        speaks = (self.listings.shops[self.pairs.titles] == OUR_SHOP) | ~self.is_ours[self.of_pair]
        return ~self.any_pair(possible & speaks)

    def any_pair(self, flags: Flags) -> Flags:
        found = np.zeros(len(self), bool)
        found[self.of_pair[flags]] = True
        return found

    def best(self, values: Floats) -> Floats:
        """Give each candidate the value of its best title."""
        return group_maxima(self.of_pair, values, len(self), RULED_OUT)

    def mean(self, values: Floats) -> Floats:
        return (group_sums(self.of_pair, values, len(self)) / np.bincount(self.of_pair)).astype(np.float32)

"""Find the products that have two barcodes, where the titles leave no doubt."""

import numpy as np

from pricedawn.match.arrays import Flags, Rows, distinct, is_among, numbered, pair_keys
from pricedawn.match.scoring.candidates import Candidates


def sure_twins(candidates: Candidates) -> Flags:
    """Mark the pairs whose titles say exactly the same, each of one product in its shop, with no shop listing both."""
    pairs = candidates.pairs
    meanings = candidates.listings.corpus.meanings
    twins: Flags = candidates.could_be_twins[candidates.of_pair] & (meanings[pairs.titles] == meanings[pairs.listings])
    twins &= (pairs.differences == 0) & (pairs.column("lone_count") == 0) & (pairs.column("shared") > 0)
    if twins.any():
        alone = _singles_out_a_product(candidates, meanings[pairs.titles[twins]])
        twins &= alone[pairs.titles] & alone[pairs.listings]
    return twins


def _singles_out_a_product(candidates: Candidates, asked_meanings: Rows) -> Flags:
    """Tell, of the listings with these meanings, which read like no other product in their shop."""
    listings = candidates.listings
    rows = np.flatnonzero(is_among(listings.corpus.meanings, asked_meanings))
    groups = numbered(pair_keys(numbered(listings.corpus.meanings[rows]), listings.shops[rows]))
    product_counts = np.bincount(distinct(pair_keys(groups, candidates.products.of_listing[rows])) >> 32)
    alone = np.zeros(len(listings), bool)
    alone[rows] = product_counts[groups] == 1
    return alone

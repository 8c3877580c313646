"""Listings that an editor declared equivalent to our products, by site."""

from pricedawn.model.equivalent import Equivalent
from pricedawn.store.table import Table
from pricedawn.store.tables.matches import pair_key

EQUIVALENTS = Table(
    "equivalent", Equivalent, lambda item: (item.site, pair_key(item.offer_id, item.sku)), versioned=True
)

"""What people did on the web side."""

from pricedawn.model.access import Rejection
from pricedawn.model.page import page_key
from pricedawn.model.pasted import PastedUrl, RemovedUrl
from pricedawn.store.table import Table
from pricedawn.store.tables.matches import pair_key

PASTED_URLS = Table(
    "pasted_url", PastedUrl, lambda item: (item.site, pair_key(page_key(item.url), item.sku)), versioned=True
)
REMOVED_URLS = Table(
    "removed_url", RemovedUrl, lambda item: PASTED_URLS.key(item.pasted), expires=lambda item: item.kept_until
)
REJECTIONS = Table("rejection", Rejection, lambda item: (item.site, pair_key(item.offer_id, item.sku)))

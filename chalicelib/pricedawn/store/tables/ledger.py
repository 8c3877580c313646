"""Approved prices. Nothing here expires. Change a batch only through `Store.update`."""

from pricedawn.model.ledger import ApprovedPrice, Batch
from pricedawn.store.table import CONTROL, Table

BATCHES = Table("price_batch", Batch, lambda batch: (CONTROL, batch.id))
APPROVED_PRICES = Table("approved_price", ApprovedPrice, lambda price: (price.batch, price.sku))

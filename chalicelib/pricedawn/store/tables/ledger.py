"""Approved prices, and other answers. Nothing here expires. Change batches and groups only through `Store.update`."""

from pricedawn.model.answer import AnswerGroup
from pricedawn.model.ledger import ApprovedPrice, Batch, ShopWriter
from pricedawn.store.table import CONTROL, Table

BATCHES = Table("price_batch", Batch, lambda batch: (CONTROL, batch.id))
APPROVED_PRICES = Table("approved_price", ApprovedPrice, lambda price: (price.batch, price.sku))

SHOP_WRITER_NAME = "writer"  # the table's one row
SHOP_WRITER = Table("shop_writer", ShopWriter, lambda _: (CONTROL, SHOP_WRITER_NAME))
ANSWER_GROUPS = Table("answer_group", AnswerGroup, lambda group: (group.list_name, str(group.number)))

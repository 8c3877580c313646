"""Approved prices, and other answers. Nothing here expires. Change batches and groups only through `Store.update`."""

from pricedawn.model.answer import AnswerGroup
from pricedawn.model.ledger import ApprovedPrice, Batch, WritingState
from pricedawn.store.table import CONTROL, Table

BATCHES = Table("price_batch", Batch, lambda batch: (CONTROL, batch.id))
APPROVED_PRICES = Table("approved_price", ApprovedPrice, lambda price: (price.batch, price.sku))

WRITING_STATE_NAME = "writer"  # the table's one row
WRITING_STATE = Table("shop_writer", WritingState, lambda _: (CONTROL, WRITING_STATE_NAME))
ANSWER_GROUPS = Table("answer_group", AnswerGroup, lambda group: (group.list_name, str(group.number)))

"""Suppliers' cases, buyers' answers about their listings, the pages behind opportunities, and the draft order."""

from pricedawn.model.draft_order import Draft
from pricedawn.model.opportunity import WatchedPage
from pricedawn.model.pairing import PairingAnswer
from pricedawn.model.supply import Packing
from pricedawn.store.table import CONTROL, Table

PACKINGS = Table("packing", Packing, lambda packing: (packing.site, packing.external_id), versioned=True)
WATCHED_PAGES = Table("watched_page", WatchedPage, lambda page: (page.site, page.key))
PAIRING_ANSWERS = Table(
    "pairing_answer", PairingAnswer, lambda answer: (answer.pairing.supplier, answer.pairing.key), versioned=True
)

DRAFT = "orders"
DRAFTS = Table("draft", Draft, lambda _: (CONTROL, DRAFT))

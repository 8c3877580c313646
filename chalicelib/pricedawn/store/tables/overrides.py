"""Editors' choices, by site."""

from pricedawn.model.override import ClearedDoubt, IgnoredRival
from pricedawn.store.table import Table
from pricedawn.text.names import name_key

IGNORED_RIVALS = Table(
    "ignored_rival",
    IgnoredRival,
    lambda item: (item.site, f"sku:{item.sku}" if item.sku else f"brand:{name_key(item.brand)}"),
)
CLEARED_DOUBTS = Table("cleared_doubt", ClearedDoubt, lambda item: (item.site, item.external_id))

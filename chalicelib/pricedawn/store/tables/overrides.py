"""Editors' choices, by site."""

from pricedawn.model.override import ClearedDoubt, IgnoredRival
from pricedawn.store.table import Table
from pricedawn.text.names import name_key


def _ignored_rival_key(item: IgnoredRival) -> tuple[str, str]:
    if item.sku:
        return item.site, f"sku:{item.sku}"
    return item.site, f"brand:{name_key(item.brand)}"


IGNORED_RIVALS = Table("ignored_rival", IgnoredRival, _ignored_rival_key, versioned=True)
CLEARED_DOUBTS = Table("cleared_doubt", ClearedDoubt, lambda item: (item.site, item.external_id), versioned=True)

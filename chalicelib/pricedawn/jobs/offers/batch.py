"""A site's unsaved work."""

from collections.abc import Iterable
from typing import Any, TypeVar

from pricedawn.store.protocol import Store
from pricedawn.store.table import Table
from pricedawn.store.tables.offers import ALIASES, DESCRIPTIONS, OFFERS, PRICES
from pricedawn.store.tables.pages import PAGES

T = TypeVar("T")

# A save can be cut short anywhere. In this order, what is missing is simply done again: aliases hold the new ids,
# and a page counts as read only once all that it showed is stored.
_SAVE_ORDER: tuple[Table[Any], ...] = (ALIASES, PRICES, DESCRIPTIONS, OFFERS, PAGES)


class Batch:
    """Reads see the unsaved writes."""

    def __init__(self, store: Store, site: str) -> None:
        self._store, self.site = store, site
        self._unsaved: dict[str, dict[tuple[str, str], Any]] = {table.name: {} for table in _SAVE_ORDER}
        self._ahead: dict[str, dict[str, Any]] = {table.name: {} for table in _SAVE_ORDER}  # None: no such item

    def get(self, table: Table[T], sort: str) -> T | None:
        return self.get_many(table, [sort]).get(sort)

    def get_many(self, table: Table[T], sorts: Iterable[str]) -> dict[str, T]:
        unsaved, ahead = self._unsaved[table.name], self._ahead[table.name]
        found, missing = {}, set()
        for sort in sorts:
            if item := unsaved.get((self.site, sort)) or ahead.get(sort):
                found[sort] = item
            elif sort not in ahead:
                missing.add(sort)
        if missing:
            found |= self._store.get_many(table, self.site, missing)
        return found

    def read_ahead(self, table: Table[T], sorts: Iterable[str]) -> dict[str, T]:
        """One read for many, after which these items cost none until the next save."""
        wanted = set(sorts)
        found = self.get_many(table, wanted)
        self._ahead[table.name] |= dict.fromkeys(wanted) | found
        return found

    def put(self, table: Table[T], items: Iterable[T]) -> None:
        self._unsaved[table.name].update((table.key(item), item) for item in items)

    def save(self) -> None:
        for table in _SAVE_ORDER:
            self._store.put(table, self._unsaved[table.name].values())
            self._unsaved[table.name].clear()
            self._ahead[table.name].clear()

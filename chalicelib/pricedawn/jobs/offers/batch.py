"""A site's unsaved work."""

from collections.abc import Iterable
from typing import Any, TypeVar

from pricedawn.store.protocol import Store
from pricedawn.store.table import Table
from pricedawn.store.tables.offers import ALIASES, DESCRIPTIONS, FILED_SPELLS, OFFERS
from pricedawn.store.tables.pages import CATEGORIES, PAGES

T = TypeVar("T")

# A save can be cut short anywhere. In this order, what is missing is simply done again: aliases hold the new ids,
# spells are filed before their offer lets go of them, and a page
# counts as read only once all that it showed is stored.
_SAVE_ORDER: tuple[Table[Any], ...] = (ALIASES, FILED_SPELLS, DESCRIPTIONS, OFFERS, CATEGORIES, PAGES)
_MOST_UNSAVED_OFFERS = 1000


class Batch:
    """Collects writes until `save`. Its reads see the writes that are still unsaved."""

    def __init__(self, store: Store, site: str) -> None:
        self.site = site
        self._store = store
        self._unsaved: dict[str, dict[tuple[str, str], Any]] = {table.name: {} for table in _SAVE_ORDER}
        # By table and sort key. None says that the store has no such item.
        self._already_read: dict[str, dict[str, Any]] = {table.name: {} for table in _SAVE_ORDER}

    def get(self, table: Table[T], sort: str) -> T | None:
        return self.get_many(table, [sort]).get(sort)

    def get_many(self, table: Table[T], sorts: Iterable[str]) -> dict[str, T]:
        unsaved = self._unsaved[table.name]
        already_read = self._already_read[table.name]
        found = {}
        to_read = set()
        for sort in sorts:
            item = unsaved.get((self.site, sort)) or already_read.get(sort)
            if item:
                found[sort] = item
            elif sort not in already_read:
                to_read.add(sort)
        if to_read:
            found |= self._store.get_many(table, self.site, to_read)
        return found

    def read_ahead(self, table: Table[T], sorts: Iterable[str]) -> dict[str, T]:
        """Read many items in one call, and remember them until the next save."""
        wanted = set(sorts)
        found = self.get_many(table, wanted)
        self._already_read[table.name] |= dict.fromkeys(wanted) | found
        return found

    def put(self, table: Table[T], items: Iterable[T]) -> None:
        self._unsaved[table.name].update((table.key(item), item) for item in items)

    def save_if_full(self) -> bool:
        """Save once many offers wait, and say whether it did."""
        is_full = len(self._unsaved[OFFERS.name]) >= _MOST_UNSAVED_OFFERS
        if is_full:
            self.save()
        return is_full

    def save(self) -> None:
        for table in _SAVE_ORDER:
            self._store.put(table, self._unsaved[table.name].values())
            self._unsaved[table.name].clear()
            self._already_read[table.name].clear()

"""A site's unsaved work."""

from collections.abc import Iterable
from typing import Any, TypeVar

from pricedawn.jobs.offers.page_reads import read_that_gives, sole_offer_id, with_last_read
from pricedawn.model.frozen import replace
from pricedawn.model.page import Page
from pricedawn.store.protocol import Store
from pricedawn.store.table import Table
from pricedawn.store.tables.offers import ALIASES, DESCRIPTIONS, FILED_SPELLS, OFFERS
from pricedawn.store.tables.pages import CATEGORIES, PAGES

T = TypeVar("T")

# A save can be cut short anywhere. In this order, what is missing is simply done again: aliases hold the new ids,
# spells are filed before their offer lets go of them, and a page counts as read only once all that it showed is stored.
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
        self._page_rows: dict[str, Page] = {}  # as they are stored, without what their offers add
        self._nightly_pages: set[str] = set()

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
            stored: dict[str, Any] = self._store.get_many(table, self.site, to_read)
            found |= self._with_last_reads(stored) if table.name == PAGES.name else stored
        return found

    def read_ahead(self, table: Table[T], sorts: Iterable[str]) -> dict[str, T]:
        """Read many items in one call, and remember them until the next save."""
        wanted = set(sorts)
        found = self.get_many(table, wanted)
        self._already_read[table.name] |= dict.fromkeys(wanted) | found
        return found

    def put(self, table: Table[T], items: Iterable[T]) -> None:
        self._unsaved[table.name].update((table.key(item), item) for item in items)

    def note_nightly(self, page: str) -> None:
        """Let the page's offer hold this reading of it. The plan looks for that only in the pages read every night."""
        self._nightly_pages.add(page)

    def save_if_full(self) -> bool:
        """Save once many offers wait, and say whether it did."""
        is_full = len(self._unsaved[OFFERS.name]) >= _MOST_UNSAVED_OFFERS
        if is_full:
            self.save()
        return is_full

    def save(self) -> None:
        self._move_reads_into_offers()
        for table in _SAVE_ORDER:
            self._store.put(table, self._unsaved[table.name].values())
            self._unsaved[table.name].clear()
            self._already_read[table.name].clear()
        self._page_rows.clear()
        self._nightly_pages.clear()

    def _with_last_reads(self, rows: dict[str, Page]) -> dict[str, Page]:
        self._page_rows |= rows
        offers = self.read_ahead(OFFERS, filter(None, map(sole_offer_id, rows.values())))
        pages = dict(rows)
        for key, row in rows.items():
            offer = offers.get(sole_offer_id(row) or "")
            if offer and offer.page == key:
                pages[key] = with_last_read(row, offer.page_read)
        return pages

    def _move_reads_into_offers(self) -> None:
        """Spare the write of each page whose offer can say all that is new about it."""
        pages = self._unsaved[PAGES.name]
        for page in list(pages.values()):
            offer = self._unsaved[OFFERS.name].get((self.site, sole_offer_id(page) or ""))
            if not offer or offer.page != page.key:
                continue
            row = self._page_rows.get(page.key)
            read = read_that_gives(page, row) if row and page.key in self._nightly_pages else None
            if read != offer.page_read:
                self.put(OFFERS, [replace(offer, page_read=read)])
            if read:
                del pages[PAGES.key(page)]

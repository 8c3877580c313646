"""The store's format version, and the steps from each older one."""

from collections.abc import Callable, Sequence

from pricedawn.language.errors import UserError
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import FORMAT, HISTORY_UPGRADE, HistoryUpgrade, StoreFormat

Migration = Callable[[Store], None]


def _begin_history_upgrade(store: Store) -> None:
    """Go from format 1 to 2, in one write however large the store is.

    Format 2 keeps history as spells. Format 1's daily rows stay readable, and this asks the nightly steps to file
    them. It also holds problems as codes, and new values of enums. The number keeps out releases that can't read these.
    """
    store.update(HISTORY_UPGRADE, CONTROL, "upgrade", lambda begun: begun or HistoryUpgrade())


MIGRATIONS: Sequence[Migration] = (_begin_history_upgrade,)
"""The first takes format 1 to 2, and so on. Each must be safe to repeat, since it can be cut short."""


def migrate(store: Store, place: str, migrations: Sequence[Migration] = MIGRATIONS) -> None:
    """Stamp a new store, bring an older one up to date, or refuse a newer one."""
    current = len(migrations) + 1
    found = store.get(FORMAT, CONTROL, "format") or _stamp(store, current)
    _refuse_if_newer(found, current, place)
    for version in range(found.version, current):
        migrations[version - 1](store)
        _stamp(store, version + 1)


def check_format(store: Store, place: str) -> None:
    """Refuse a store of a newer format, and leave any other as it is."""
    found = store.get(FORMAT, CONTROL, "format")
    if found:
        _refuse_if_newer(found, len(MIGRATIONS) + 1, place)


def _refuse_if_newer(found: StoreFormat, current: int, place: str) -> None:
    if found.version > current:
        raise UserError(
            f"{place}: the store has format {found.version}, and this pricedawn reads up to {current}. "
            "Upgrade pricedawn. Nothing was changed."
        )


def _stamp(store: Store, version: int) -> StoreFormat:
    """Record the format, unless another process has already recorded a later one."""

    def later(stored: StoreFormat | None) -> StoreFormat:
        if stored and stored.version > version:
            return stored
        return StoreFormat(version)

    return store.update(FORMAT, CONTROL, "format", later)

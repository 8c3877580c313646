"""The store's format version, and the steps from each older one."""

from collections.abc import Callable, Sequence

from pricedawn.language.errors import UserError
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import FORMAT, StoreFormat

Migration = Callable[[Store], None]

MIGRATIONS: Sequence[Migration] = ()
"""The first takes format 1 to 2, and so on. Each must be safe to repeat, since it can be cut short."""


def migrate(store: Store, place: str, migrations: Sequence[Migration] = MIGRATIONS) -> None:
    """Stamp a new store, bring an older one up to date, or refuse a newer one."""
    current = len(migrations) + 1
    found = store.get(FORMAT, CONTROL, "format") or _stamp(store, current)
    if found.version > current:
        raise UserError(
            f"{place}: the store has format {found.version}, and this pricedawn reads up to {current}. "
            "Upgrade pricedawn. Nothing was changed."
        )
    for version in range(found.version, current):
        migrations[version - 1](store)
        _stamp(store, version + 1)


def _stamp(store: Store, version: int) -> StoreFormat:
    """Record the format, unless another process has already recorded a later one."""

    def later(stored: StoreFormat | None) -> StoreFormat:
        if stored and stored.version > version:
            return stored
        return StoreFormat(version)

    return store.update(FORMAT, CONTROL, "format", later)

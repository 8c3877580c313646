"""What one morning remembers for the next."""

from dataclasses import dataclass
from datetime import date

from pricedawn.compare.changes import Snapshot
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.store import file_names


@dataclass(frozen=True)
class Snapshots:
    """The last two days that had a report, so that a report made again today still compares with the one before."""

    currency: str
    days: tuple[Snapshot, ...] = ()

    def before(self, day: date) -> Snapshot | None:
        return next((snapshot for snapshot in reversed(self.days) if snapshot.day < day), None)

    def on(self, day: date) -> Snapshot | None:
        return next((snapshot for snapshot in self.days if snapshot.day == day), None)


def load_snapshots(context: Context) -> Snapshots:
    stored, currency = KeptFile(context.files, file_names.MORNINGS, Snapshots).read(), context.settings.shop.currency
    return stored if stored and stored.currency == currency else Snapshots(currency)


def save_snapshot(context: Context, known: Snapshots, snapshot: Snapshot) -> None:
    days = tuple(filter(None, (known.before(snapshot.day), snapshot)))
    KeptFile(context.files, file_names.MORNINGS, Snapshots).write(Snapshots(known.currency, days))

"""What one morning remembers for the next."""

from dataclasses import dataclass
from datetime import date, timedelta

from pricedawn.compare.changes import Snapshot
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.settings.root import Settings
from pricedawn.store import file_names


@dataclass(frozen=True)
class Snapshots:
    """The last days that had a report, so that a report made again today still compares with the one before."""

    currency: str
    days: tuple[Snapshot, ...] = ()

    def before(self, day: date) -> Snapshot | None:
        """Give the latest snapshot from before that day."""
        return next((snapshot for snapshot in reversed(self.days) if snapshot.day < day), None)


def load_snapshots(context: Context) -> Snapshots:
    """Load the kept snapshots. Those from before a change of the shop's currency don't count."""
    currency = context.settings.shop.currency
    stored = _snapshots_file(context).read()
    if stored and stored.currency == currency:
        return stored
    return Snapshots(currency)


def save_snapshot(context: Context, known: Snapshots, snapshot: Snapshot) -> None:
    """Keep this snapshot, and the one before it. After a gap keep one more, as the gap may be a clock set ahead."""
    earlier = [kept for kept in known.days if kept.day < snapshot.day]
    follows_a_gap = bool(earlier) and snapshot.day - earlier[-1].day > timedelta(days=1)
    how_many = 2 if follows_a_gap else 1
    days = (*earlier[-how_many:], snapshot)
    _snapshots_file(context).write(Snapshots(known.currency, days))


def terms_of_comparison(settings: Settings) -> str:
    """Write down the settings that change what is compared. A verdict that turns with them is no news of the market."""
    terms = sorted(str(kind) for kind in settings.pricing.count)
    if settings.pricing.with_shipping:
        for name, seller in [("", settings.shop), *sorted(settings.sites.items())]:
            if seller.shipping is not None:
                terms.append(f"{name}:{seller.shipping}:{seller.free_shipping_from}")
    return " ".join(terms)


def _snapshots_file(context: Context) -> KeptFile[Snapshots]:
    return KeptFile(context.files, file_names.MORNINGS, Snapshots)

"""Keep the recent prices of a site's matched offers in one file, so that a morning need not query each offer."""

from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal

from pricedawn.jobs.context import Context, Files
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.model.offer import Availability, Offer, PricePoint
from pricedawn.model.trail import DAY, WINDOW, Run, Trail
from pricedawn.store import file_names
from pricedawn.store.tables.offers import PRICES, history_of

THREADS = 10  # the size of botocore's connection pool


@dataclass
class SiteTrails:
    trails: dict[str, Trail] = field(default_factory=dict)
    rates: dict[str, Decimal] = field(default_factory=dict)  # the last known


def load_trails(files: Files, site: str) -> SiteTrails:
    return KeptFile(files, file_names.site_trails(site), SiteTrails).read() or SiteTrails()


def save_trails(files: Files, site: str, trails: SiteTrails) -> None:
    KeptFile(files, file_names.site_trails(site), SiteTrails).write(trails)


def advance(
    context: Context, known: dict[str, Trail], offers: Collection[Offer]
) -> tuple[dict[str, Trail], list[Offer]]:
    """Add what each offer itself says of the day it was last seen. Also gives the offers with days still missing."""
    calendar, today = context.settings.calendar, context.today
    trails, behind, start = {}, [], today - WINDOW
    for offer in offers:
        through, runs = known.get(offer.external_id) or Trail(offer.first_seen - DAY)
        through, seen = max(through, start - DAY), calendar.day_of(offer.seen_at)
        if not offer.withdrawn:
            runs = with_points(runs, [offer.point(seen)])
        if through >= (seen if offer.withdrawn else seen - DAY):
            through = max(seen, today - DAY)
        else:
            behind.append(offer)
        trails[offer.external_id] = Trail(through, tuple(run for run in runs if run.last >= start))
    return trails, behind


def backfill(context: Context, trails: dict[str, Trail], offers: list[Offer], deadline: datetime | None = None) -> None:
    """Fetch the missing days from the store. What the deadline leaves out is fetched on another morning."""
    calendar, yesterday = context.settings.calendar, context.today - DAY

    def fill(share: list[Offer]) -> None:
        for offer in share:
            if deadline and context.clock.now() >= deadline:
                return
            through, runs = trails[offer.external_id]
            seen = calendar.day_of(offer.seen_at)
            stored = context.store.query(PRICES, history_of(offer.site, offer.external_id), start=str(through + DAY))
            points = [*stored, *([] if offer.withdrawn else [offer.point(seen)])]
            trails[offer.external_id] = Trail(max(seen, yesterday), with_points(runs, points))

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(fill, (offers[start : start + 100] for start in range(0, len(offers), 100))))


def with_points(runs: Iterable[Run], points: Iterable[PricePoint]) -> tuple[Run, ...]:
    """Each point, in order of day, replaces whatever was known from its day on."""
    result = list(runs)
    for point in points:
        while result and result[-1].first >= point.day:
            result.pop()
        if result and result[-1].last >= point.day:
            result[-1] = result[-1]._replace(last=point.day - DAY)
        state = (point.price, point.currency, point.availability is Availability.OUT_OF_STOCK, point.doubted)
        joins = result and result[-1].last + DAY == point.day and result[-1][2:] == state
        result.append(Run(result.pop().first if joins else point.day, point.day, *state))
    return tuple(result)

"""Keep the recent prices of a site's matched offers in one file, so that a morning need not query each offer."""

from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal

from pricedawn.jobs.context import Context, Files
from pricedawn.jobs.history.offer_history import offer_history
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.model.clock import is_in_the_future
from pricedawn.model.offer import Availability, Offer, PricePoint
from pricedawn.model.period import DAY
from pricedawn.model.price_spells import by_day
from pricedawn.model.trail import TRAIL_LENGTH, PriceRun, RememberedMatch, Trail
from pricedawn.store import file_names

STORE_THREADS = 10  # that read the store at once: the size of botocore's connection pool
_OFFERS_PER_TASK = 100


@dataclass
class SiteTrails:
    trails: dict[str, Trail] = field(default_factory=dict)  # by external id
    rates: dict[str, Decimal] = field(default_factory=dict)  # the last known exchange rates
    matches: list[RememberedMatch] = field(default_factory=list)
    kept_on: date | None = None


def load_trails(files: Files, site: str) -> SiteTrails:
    return KeptFile(files, file_names.site_trails(site), SiteTrails).read() or SiteTrails()


def save_trails(files: Files, site: str, trails: SiteTrails) -> None:
    KeptFile(files, file_names.site_trails(site), SiteTrails).write(trails)


def advance_trails(
    context: Context, known: dict[str, Trail], offers: Collection[Offer], *, nights_off: timedelta = timedelta()
) -> tuple[dict[str, Trail], list[Offer]]:
    """Add each offer's last sighting to its trail, with no query. Also give the offers whose trails still lack days."""
    today = context.today
    yesterday = today - DAY
    window_start = today - TRAIL_LENGTH - nights_off
    trails = {}
    lacking_days = []
    for offer in offers:
        trail = known.get(offer.external_id)
        if trail is None or not _can_go_on(trail, offer, today):
            trail = Trail(through=min(offer.first_seen, today) - DAY, merges=offer.merges)
        through = max(trail.through, window_start - DAY)
        runs = trail.runs
        seen_on = _day_seen(context, offer)
        needed_through = seen_on or yesterday
        if seen_on and not offer.withdrawn:  # it still holds the price point of that day
            runs = with_points(runs, [offer.point(seen_on)])
            needed_through = seen_on - DAY
        if through >= needed_through:
            through = max(seen_on or yesterday, yesterday)
        else:
            lacking_days.append(offer)
        recent_runs = tuple(run for run in runs if run.last >= window_start)
        trails[offer.external_id] = trail._replace(through=through, runs=recent_runs)
    return trails, lacking_days


def _can_go_on(trail: Trail, offer: Offer, today: date) -> bool:
    """Tell whether a kept trail is still true. A merge changes history, and a clock set ahead cuts real days off."""
    return trail.merges == offer.merges and trail.through <= today


def _day_seen(context: Context, offer: Offer) -> date | None:
    """Give the day of the offer's last sighting, or None if a clock that ran ahead dated it."""
    if is_in_the_future(offer.seen_at, context.clock.now()):
        return None
    day = context.settings.calendar.day_of(offer.seen_at)
    return min(day, context.today)  # a run may go on past the end of its day


def backfill_trails(
    context: Context, trails: dict[str, Trail], offers: list[Offer], deadline: datetime | None = None
) -> None:
    """Fetch these offers' missing days from the store. What the deadline leaves out is fetched on another morning."""
    today = context.today
    yesterday = today - DAY

    def fill(some_offers: list[Offer]) -> None:
        for offer in some_offers:
            if deadline and context.clock.now() >= deadline:
                return
            trail = trails[offer.external_id]
            days = by_day(offer_history(context.store, offer, since=trail.through + DAY))
            points = [days[day][-1].point(offer.site, offer.external_id, day) for day in days if day <= today]
            seen_on = _day_seen(context, offer)
            if seen_on and not offer.withdrawn:
                points.append(offer.point(seen_on))
            through = max(seen_on or yesterday, yesterday)
            trails[offer.external_id] = trail._replace(through=through, runs=with_points(trail.runs, points))

    tasks = [offers[start : start + _OFFERS_PER_TASK] for start in range(0, len(offers), _OFFERS_PER_TASK)]
    with ThreadPoolExecutor(STORE_THREADS) as pool:
        list(pool.map(fill, tasks))


def with_points(runs: Iterable[PriceRun], points: Iterable[PricePoint]) -> tuple[PriceRun, ...]:
    """Add price points, in order of day. Each replaces whatever was known from its day on."""
    result = list(runs)
    for point in points:
        while result and result[-1].first >= point.day:
            result.pop()
        if result and result[-1].last >= point.day:
            result[-1] = result[-1]._replace(last=point.day - DAY)
        if result and _continues(result[-1], point):
            result[-1] = result[-1]._replace(last=point.day)
        else:
            result.append(_run_of(point))
    return tuple(result)


def _run_of(point: PricePoint) -> PriceRun:
    return PriceRun(
        first=point.day,
        last=point.day,
        price=point.price,
        currency=point.currency,
        out_of_stock=point.availability is Availability.OUT_OF_STOCK,
        doubted=point.doubted,
        other_prices=point.other_prices,
    )


def _continues(run: PriceRun, point: PricePoint) -> bool:
    """Whether the point is of the day after the run, and says the same."""
    return run.last + DAY == point.day and run._replace(first=point.day, last=point.day) == _run_of(point)

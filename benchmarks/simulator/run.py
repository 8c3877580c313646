"""Drive the real jobs through the simulated nights."""

import time
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from benchmarks.simulator import judge
from benchmarks.simulator.website import Website
from benchmarks.simulator.world import COMPARED_SHARE, FIRST_DAY, Item, Shop, barcode, usual_price
from pricedawn.demo.server import serve
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.dispatch import Round, Shard, pending_hosts
from pricedawn.jobs.crawl.shard import crawl_shard
from pricedawn.jobs.crawl.worker import Worker
from pricedawn.jobs.history.exports import EXPORTS
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.morning.report import make_report
from pricedawn.local.workspace import open_workspace
from pricedawn.model.host import Lease
from pricedawn.store.file_names import SQLITE_STORE

_WINDOW = timedelta(hours=7)
_SHARD = timedelta(minutes=10)
_SETTINGS = f"""
[shop]
name = "Aurora"
catalog = "catalog.csv"
currency = "CLP"
[bot]
name = "AuroraBot"
info_url = "https://aurora.example/bot"
[crawl]
delay = {judge.DELAY}
allow_private_addresses = true
[sites]
"""


class SimulatedClock:
    def __init__(self) -> None:
        self.instant = datetime.combine(FIRST_DAY, datetime.min.time(), UTC)

    def now(self) -> datetime:
        return self.instant

    def sleep(self, seconds: float) -> None:
        self.instant += timedelta(seconds=seconds)


@dataclass
class Results:
    verdicts: Counter[str] = field(default_factory=Counter)
    wrong: list[str] = field(default_factory=list)
    requests: int = 0
    pages: int = 0  # what fetching every page every night would take
    broken_manners: list[str] = field(default_factory=list)
    lost_price_points: int = 0
    duplicate_offers: int = 0
    nightly_requests: list[int] = field(default_factory=list)
    nightly_cpu_seconds: list[float] = field(default_factory=list)
    nightly_store_bytes: list[int] = field(default_factory=list)

    @property
    def right_share(self) -> float:
        return self.verdicts["right"] / (self.verdicts["right"] + self.verdicts["wrong"])


def simulate(folder: Path, *, seed: int, nights: int, shops: int, pages: int) -> Results:
    clock, results = SimulatedClock(), Results()
    catalogue = range(1, 2 * pages // COMPARED_SHARE + 1)
    sites = [Website(Shop(n, Random(f"{seed} {n}"), nights, catalogue), clock.now) for n in range(shops)]
    with ExitStack() as stack:
        addresses = {site.shop.name: stack.enter_context(serve(site.answer)) for site in sites}
        _write_folder(folder, addresses, catalogue)
        context = open_workspace(folder, clock)
        stack.enter_context(closing(context.store))
        for site in sites:
            site.shop.stock_up(pages)
        for night in range(nights):
            _night(context, clock, sites, night, results)
            results.nightly_store_bytes.append((folder / SQLITE_STORE).stat().st_size)
        offers, prices = (list(EXPORTS[name].records(context)) for name in ("offers", "prices"))
    results.lost_price_points, results.duplicate_offers = judge.audit(sites, offers, prices)
    return results


def _night(context: Context, clock: SimulatedClock, sites: list[Website], night: int, results: Results) -> None:
    for site in sites:
        site.shop.live(night)
        site.open_for_the_night()
        site.log.clear()
    began, opens = time.process_time(), context.settings.calendar.start_of(sites[0].shop.day)
    _crawl(context, clock, opens)
    clock.instant = opens + _WINDOW
    catalog = load_catalog(context)
    match_all(context, catalog.products)
    make_report(context, catalog)
    results.nightly_cpu_seconds.append(time.process_time() - began)
    for outcome, seen in judge.verdicts(EXPORTS["comparison"].records(context), [site.shop for site in sites]):
        results.verdicts[outcome] += 1
        if outcome == "wrong":
            results.wrong.append(f"night {night}, product {seen}")
    for site in sites:
        results.broken_manners += (
            f"night {night}, {site.shop.name}: {s}" for s in judge.broken_manners(site, site.log)
        )
        results.pages += len(site.shop.items)
    results.nightly_requests.append(sum(len(site.log) for site in sites))
    results.requests += results.nightly_requests[-1]


def _crawl(context: Context, clock: SimulatedClock, opens: datetime) -> None:
    """One host at a time, each from the window's opening: side by side in simulated time, and the same on every run."""
    clock.instant = opens
    context.store.expire(opens)
    round_ = Round(context.today, opens)
    for host in [pending.host for pending in pending_hosts(context, round_)]:
        clock.instant = opens
        while turns := [each for each in pending_hosts(context, round_) if each.host == host]:
            if turns[0].ready_at >= opens + _WINDOW:
                break
            clock.instant = turns[0].ready_at
            deadline = min(clock.instant + _SHARD, opens + _WINDOW)
            worker = Worker(lease=Lease("simulator", deadline + _SHARD), deadline=deadline, poll_seconds=60)
            crawl_shard(context, Shard(round_, (host,)), worker)


def _write_folder(folder: Path, addresses: dict[str, str], catalogue: range) -> None:
    lines = "".join(f'{name} = "{address}"\n' for name, address in addresses.items())
    (folder / "pricedawn.toml").write_text(_SETTINGS + lines)
    rows = "".join(f"{n},{Item(n, 0, FIRST_DAY).title},{barcode(n)},{usual_price(n)}\n" for n in catalogue)
    (folder / "catalog.csv").write_text(f"sku,title,gtin,price\n{rows}")

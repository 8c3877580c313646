"""Drive the real jobs through the simulated nights."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import timedelta
from email import message_from_bytes, policy
from pathlib import Path
from random import Random

from benchmarks.simulator.judge import DELAY, Audit, Judge, audit, broken_manners
from benchmarks.simulator.runtimes import Cloud, Laptop, SimulatedClock, on_a_laptop, on_aws
from benchmarks.simulator.scripts import CLOCK_AHEAD
from benchmarks.simulator.website import VAT, PlatformWebsite, Website, WebsiteWithCards
from benchmarks.simulator.world import Shop, barcode, title_of, usual_price
from pricedawn.demo.server import serve
from pricedawn.jobs.context import Context
from pricedawn.jobs.history.exports import EXPORTS
from pricedawn.store.file_names import REPORT_EMAIL, SQLITE_STORE, report_file

_PAGES_FOR_EACH_COMPARED = 20
_FEWEST_COMPARED = 10
_SHOPS_FOR_EACH_SELLER = 5  # a shop sells one in this many of our products
_SETTINGS = f"""
[shop]
name = "Aurora"
catalog = "catalog.csv"
currency = "CLP"
country = "CL"
vat = {VAT}
[catalog]
max_age_days = 3650
[bot]
name = "AuroraBot"
info_url = "https://aurora.example/bot"
[crawl]
delay = {DELAY}
allow_private_addresses = true
[report]
to = "prices@aurora.example"
[sites]
"""


@dataclass
class Results:
    judge: Judge
    pages: int = 0  # what fetching every page every night would take
    broken_manners: list[str] = field(default_factory=list)
    audit: Audit = field(default_factory=Audit)
    openings: list[str] = field(default_factory=list)  # of each morning's email
    nightly_requests: list[int] = field(default_factory=list)
    nightly_cpu_seconds: list[float] = field(default_factory=list)
    nightly_store_bytes: list[int] = field(default_factory=list)  # on a laptop

    @property
    def faults(self) -> list[str]:
        judge = self.judge
        return [*judge.wrong, *judge.slow_recoveries, *judge.false_notices, *self.broken_manners]


def simulate(
    folder: Path,
    *,
    seed: int,
    nights: int,
    shops: int,
    pages: int,
    first_shop: int = 0,  # its place among the scripts
    aws: bool = False,
    each_morning: Callable[[int, Results], None] = lambda night, results: None,
) -> Results:
    clock = SimulatedClock()
    compared = max(pages // _PAGES_FOR_EACH_COMPARED, _FEWEST_COMPARED)
    catalogue = range(1, compared * _SHOPS_FOR_EACH_SELLER + 1)
    sites = []
    for index in range(first_shop, first_shop + shops):
        shop = Shop(index, Random(f"{seed} {index}"), nights, catalogue)
        shop.stock_up(pages, compared)
        sites.append(_kind_of_website(shop)(shop, clock.now))
    results = Results(Judge(sites))
    with ExitStack() as stack:
        addresses = {site.shop.name: stack.enter_context(serve(site.answer)) for site in sites}
        files = _merchants_files(addresses, catalogue)
        runtime = stack.enter_context(on_aws(files, clock) if aws else on_a_laptop(folder, files, clock))
        for night in range(nights):
            if night == round(CLOCK_AHEAD.begins * nights):
                _run_a_year_ahead(runtime, sites)
            _night(runtime, sites, night, results)
            each_morning(night, results)
            if not aws:
                results.nightly_store_bytes.append((folder / SQLITE_STORE).stat().st_size)
        offers = list(EXPORTS["offers"].records(runtime.context))
        prices = list(EXPORTS["prices"].records(runtime.context))
    results.audit = audit(sites, offers, prices)
    return results


def _kind_of_website(shop: Shop) -> type[Website]:
    if shop.script.platform:
        return PlatformWebsite
    if "cards" in shop.script.habits:
        return WebsiteWithCards
    return Website


def _night(runtime: Laptop | Cloud, sites: list[Website], night: int, results: Results) -> None:
    for site in sites:
        site.shop.live(night)
        site.open_for_the_night()
    began = time.process_time()
    runtime.run(runtime.context.settings.calendar.start_of(sites[0].shop.day))
    results.nightly_cpu_seconds.append(time.process_time() - began)
    context = runtime.context
    results.openings.append(_opening_of_the_email(context))
    results.judge.morning(night, EXPORTS["comparison"].records(context), results.openings[-1])
    for site in sites:
        results.broken_manners += (f"night {night}, {site.shop.name}: {it}" for it in broken_manners(site, site.log))
        results.pages += len(site.shop.items)
    results.nightly_requests.append(sum(len(site.log) for site in sites))


def _run_a_year_ahead(runtime: Laptop | Cloud, sites: list[Website]) -> None:
    """Run once with a wrong clock. What the shops show meanwhile is stored under a wrong day, so it is not audited."""
    shown = [dict(site.shown) for site in sites]
    for site in sites:
        site.log.clear()
    runtime.run(runtime.context.settings.calendar.start_of(sites[0].shop.day + timedelta(days=400)))
    for site, before in zip(sites, shown, strict=True):
        site.shown = before


def _opening_of_the_email(context: Context) -> str:
    """Give the text of today's email down to its first heading, which is what a reader in a hurry sees."""
    content = context.files.read(report_file(context.today, REPORT_EMAIL))
    if content is None:
        raise RuntimeError(f"There is no report for {context.today}.")
    text = message_from_bytes(content, policy=policy.default).get_body(("plain",)).get_content()
    return text.partition("\n==")[0]


def _merchants_files(addresses: dict[str, str], catalogue: range) -> dict[str, str]:
    sites = "".join(f'{name} = "{address}"\n' for name, address in addresses.items())
    rows = "".join(f"{n},{title_of(n)},{barcode(n)},{usual_price(n)}\n" for n in catalogue)
    return {"pricedawn.toml": _SETTINGS + sites, "catalog.csv": f"sku,title,gtin,price\n{rows}"}

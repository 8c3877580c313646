"""Time the to-do page at its worst: each of 50,000 products has a suggestion.

Usage: python -m benchmarks.todo_page FOLDER [--products N]

FOLDER is filled by a real morning on the first run, and reused. Its store is copied, and so never gains an answer.
"On AWS" is the real web function under its role, with moto's S3 and a table in memory. Its time leaves out the network
and the emulators, so the calls and read units stand beside it.
"""

import argparse
import csv
import shutil
import statistics
import tempfile
import time
from collections import Counter
from contextlib import redirect_stdout
from datetime import UTC, datetime
from decimal import Decimal
from io import StringIO
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from lxml import html

from benchmarks.morning import FIRST, SETTINGS, ShiftedClock, apart, catalog_of
from pricedawn.jobs.access.links import entry_link
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.kept_files import LAST_READ
from pricedawn.jobs.morning.report import make_report
from pricedawn.jobs.pricing.putting_aside import snooze
from pricedawn.jobs.pricing.todo_list import load_todo
from pricedawn.jobs.sites import load_sites
from pricedawn.local.workspace import open_workspace
from pricedawn.model.access import Role
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.offer import Availability, Offer, PriceSource
from pricedawn.store import file_names
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS
from tests.support.cloud.memory_table import MemoryTable
from tests.support.cloud.meter import Meter
from tests.support.cloud.stage import open_stage
from tests.support.web import BASE, respond

ROUNDS = 3
QUERIES = {"first page": "", "search": "q=serum+rosa"}
_COLUMNS = ("sku", "title", "brand", "category", "price", "cost", "units_sold")


def morning_clock():
    return ShiftedClock(FIRST - datetime.now(UTC))


def fill(folder, size):
    """One rival sells each product, for 10% more or less than we do."""
    folder.mkdir(parents=True)
    (folder / "pricedawn.toml").write_text(SETTINGS)
    products = catalog_of(size).products
    with (folder / "catalog.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([_COLUMNS, *([getattr(each, name) for name in _COLUMNS] for each in products)])
    context = open_workspace(folder, morning_clock())
    sites = load_sites(context)
    offers = [
        Offer(
            site=sites[number % len(sites)].key,
            external_id=product.sku,
            url=f"{sites[number % len(sites)].settings.url}products/{product.title.replace(' ', '-')}",
            title=product.title,
            price=round(product.price * Decimal("0.9" if number % 3 else "1.1")),
            currency="CLP",
            availability=Availability.IN_STOCK,
            price_source=PriceSource.JSON_LD,
            seen_at=FIRST,
            first_seen=FIRST.date(),
            page=product.sku,
        )
        for number, product in enumerate(products)
    ]
    same = {"kind": MatchKind.IDENTICAL, "method": MatchMethod.TEXT, "score": 1.0}
    matches = [Match(sku=offer.external_id, site=offer.site, offer_id=offer.external_id, **same) for offer in offers]
    context.store.put(OFFERS, offers)
    context.store.put(MATCHES, matches)
    make_report(context, load_catalog(context))
    context.store.close()


def editor_query(context):
    return urlsplit(entry_link(context, BASE, Role.EDITOR)).query


def snooze_the_last(context, count):
    todo = load_todo(context)
    snooze(context, todo, todo.list.suggestions[::-1][:count], by="precios@aurora.example")


def cpu_seconds(action):
    started = time.process_time()
    action()
    return time.process_time() - started


def time_the_page(context, query, *, new_list=False):
    def get():
        if new_list:
            LAST_READ.clear()
        assert respond(context, "GET", "/todo", f"{editor_query(context)}&{query}").status_code == 200

    return statistics.median(cpu_seconds(get) for _ in range(ROUNDS))


def time_an_approval(context):
    """Tick the whole first page, and approve it."""
    query = editor_query(context)
    form = html.fromstring(respond(context, "GET", "/todo", query).data).forms[-1]
    ticks = [("row", tick) for tick in form.xpath(".//input[@name='row']/@value")]
    body = urlencode([*form.form_values(), *ticks, ("do", "approve")]).encode()

    def post():
        assert "done=approved" in respond(context, "POST", "/todo", query, body=body).headers["Location"]

    return cpu_seconds(post)


def on_one_machine(folder, answered):
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(folder, copy, dirs_exist_ok=True, ignore=shutil.ignore_patterns("reports", "history"))
        context = open_workspace(Path(copy), morning_clock())
        print(f"On one machine, with {len(load_todo(context).list.suggestions):,} suggestions, in CPU-seconds")
        for count in answered:
            snooze_the_last(context, count)
            times = {name: time_the_page(context, query) for name, query in QUERIES.items()}
            times["with a new list"] = time_the_page(context, "", new_list=True)
            times["approving 100"] = time_an_approval(context)
            print(f"  {count:,} answered:", ", ".join(f"{name} {seconds:.2f}" for name, seconds in times.items()))
        context.store.close()


class OwnTime:
    """Meters a function's calls to AWS, and the CPU time that the emulators take to answer them."""

    def __init__(self, stage):
        self.meter, self.calls, self.emulated = Meter(), Counter(), 0.0
        stage.before_call, stage.after_call = self._begin, self._end

    def _begin(self, _):
        self._started = time.process_time()

    def _end(self, call):
        self.meter(call)
        self.calls[call.service] += 1
        self.emulated += time.process_time() - self._started


def on_aws(folder, answered):
    with open_stage(morning_clock()) as stage:
        stage.table = MemoryTable()
        for name in ("pricedawn.toml", file_names.TODO_LIST):
            stage.bucket.write(name, (folder / name).read_bytes())
        print(f"On AWS, where the list is a file of {stage.bucket.size(file_names.TODO_LIST) / 1e6:.1f} MB")
        query = editor_query(stage.context)

        def get():
            with redirect_stdout(StringIO()):
                assert stage.request("/todo", query)["statusCode"] == 200

        for count in answered:
            snooze_the_last(stage.context, count)
            get()  # so that the function has read the list
            times = []
            for _ in range(ROUNDS):
                used = OwnTime(stage)
                times.append(cpu_seconds(get) - used.emulated)
                stage.calls.clear()
            reads = used.meter.units["web", "reads"]
            seconds = statistics.median(times)
            print(f"  {count:,} answered: first page {seconds:.2f}, {reads} read units, calls {dict(used.calls)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--products", type=int, default=50_000)
    options = parser.parse_args()
    if options.products < 3_000:
        raise SystemExit("Use at least 3,000 products, so that some are left to approve.")
    if not options.folder.exists():
        apart(fill, options.folder, options.products)
    answered = (options.products // 10, options.products * 9 // 10)
    on_one_machine(options.folder, answered)
    on_aws(options.folder, answered)

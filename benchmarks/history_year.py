"""Invent a year of a market's history in a working folder, and time reading it and adding a morning to it.

Usage: python -m benchmarks.history_year FOLDER [--products N] [--days N] [--morning]

Each product has 4 of 12 rivals. An offer changes on 2% of its nights, our price on 1%, and our sales on a third.
The history ends today, so that pages and exports can be tried on FOLDER. It is filled on the first run, and reused.
`--morning` also fills the store, and makes the next day's report.
"""

import argparse
import csv
import math
import random
import resource
import time
from bisect import bisect_left
from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import islice
from pathlib import Path

from benchmarks.morning import WORDS
from pricedawn.compare.history_steps import add_rival_steps, own_steps_to_carry, rival_steps_to_carry, set_verdict
from pricedawn.compare.market_changes import changes_of
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import SystemClock
from pricedawn.jobs.history import market_files
from pricedawn.jobs.history.market_files import FollowedOffer, ProductEntry, Quarter, Register, encoded
from pricedawn.jobs.history.market_history import open_history
from pricedawn.jobs.history.period_exports import ExportScope, changes_table, history_table
from pricedawn.jobs.morning import report
from pricedawn.jobs.offers.spells import with_sighting
from pricedawn.jobs.sites import load_sites
from pricedawn.local.workspace import open_workspace
from pricedawn.model.comparison import Standing, Verdict
from pricedawn.model.market_history import MorningRecord, OwnStep, RivalStep, UnitsSold, VerdictStep, step_on
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.offer import Availability, Offer
from pricedawn.settings.product_filter import ProductFilter
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS

SITES = 12
RIVALS_EACH = 4
ONE_DAY = timedelta(days=1)
SETTINGS = """
[shop]
name = "Aurora"
catalog = "catalog.csv"
currency = "CLP"
vat = 0.19
[bot]
name = "AuroraBot"
info_url = "https://aurora.example/bot"
[sites]
""" + "".join(f'rival{number} = "https://rival{number}.example"\n' for number in range(SITES))


class InventedYear:
    """Builds the files' contents a product at a time."""

    def __init__(self, sites, last_day, length):
        self.chance = random.Random(1)
        self.sites = sites
        self.days = [last_day - timedelta(back) for back in reversed(range(length))]
        self.register = Register(
            first_day=self.days[0],
            first_morning=self.days[0],
            last_day=last_day,
            last_made_at=datetime.now(UTC),
            quarters=sorted({market_files.quarter_of(day) for day in self.days}),
            site_names={site.key: site.name for site in sites},
        )
        self.quarters = {start: Quarter() for start in self.register.quarters}
        self.new_verdicts = {day: Counter() for day in self.days}  # how each day's counts differ from the day before
        self.new_log_ratios = dict.fromkeys(self.days, 0.0)

    def add_product(self, number):
        """Invent one product, and give its row in the catalogue."""
        chance = self.chance
        sku = f"AU-{number}"
        usual_price = chance.randrange(300, 20_000) * 10
        own = [
            OwnStep(day, self.time_on(day), self.near(usual_price), Decimal(usual_price // 2))
            for day in self.some_days(0.01)
        ]
        sale_days = [day.toordinal() for day in self.some_days(1 / 3)]
        sales = UnitsSold(sale_days, chance.choices(range(50), k=len(sale_days)))
        offers = {}
        for site in chance.sample(self.sites, RIVALS_EACH):
            offer_id = f"{chance.getrandbits(64):016x}"
            offers[FollowedOffer(site.key, offer_id, f"{site.settings.url}p/{offer_id}")] = self.rival(usual_price)
        entry = ProductEntry(
            title=f"{' '.join(chance.sample(WORDS, 4))} {chance.randrange(10, 900)} ml",
            brand=f"Brand {chance.randrange(80)}",
            category=f"Category {chance.randrange(30)}",
            tags=("top",) if number % 20 == 0 else (),
            offers=tuple(offers),
        )
        self.register.products[sku] = encoded(entry)
        self.file_steps(sku, own=own, verdicts=self.verdicts(own, offers), sales=sales, offers=offers)
        figures = (own[-1].price, own[-1].cost, sales.units[-1])
        return (sku, entry.title, entry.brand, entry.category, " ".join(entry.tags), *figures)

    def some_days(self, share):
        """The first day, and about that share of the others."""
        later = self.days[1:]
        count = int(len(later) * share * self.chance.uniform(0, 2) + self.chance.random())
        return [self.days[0], *sorted(self.chance.sample(later, count))]

    def time_on(self, day):
        return datetime(day.year, day.month, day.day, tzinfo=UTC) + timedelta(seconds=self.chance.randrange(3600))

    def near(self, price):
        return Decimal(round(price * self.chance.uniform(0.92, 1.15), -1)).quantize(1)

    def rival(self, usual_price):
        """An offer's steps: new prices, sales and times out of stock."""
        steps = []
        for day in self.some_days(0.02):
            regular_price = steps[-1].price if steps and not steps[-1].was_price else None
            luck = self.chance.random()
            if regular_price and luck < 0.3:
                price = (regular_price * Decimal("0.8")).quantize(1)
                step = RivalStep(day, Standing.COUNTS, self.time_on(day), price, was_price=regular_price)
            elif regular_price and luck < 0.45:
                step = RivalStep(day, Standing.OUT_OF_STOCK, self.time_on(day))
            else:
                step = RivalStep(day, Standing.COUNTS, self.time_on(day), self.near(usual_price))
            add_rival_steps(steps, [step])
        return steps

    def verdicts(self, own, offers):
        verdicts = []
        for day in sorted({step.day for steps in (own, *offers.values()) for step in steps}):
            asked = [(step_on(steps, day).price, offer.site) for offer, steps in offers.items()]
            best, site = min((pair for pair in asked if pair[0]), default=(None, None))
            ours = step_on(own, day).price
            known = best and VerdictStep(day, Verdict.of(ours, best), ours, best, site)
            set_verdict(verdicts, known or VerdictStep(day, Verdict.UNKNOWN))
        for earlier, step in zip([None, *verdicts], verdicts, strict=False):
            for counted, sign in ((earlier, -1), (step, 1)):
                if counted:
                    self.new_verdicts[step.day][counted.verdict] += sign
                    self.new_log_ratios[step.day] += sign * math.log(counted.ours / counted.best) if counted.best else 0
        return verdicts

    def file_steps(self, sku, *, own, verdicts, sales, offers):
        for start, quarter in self.quarters.items():
            quarter.own[sku] = encoded(part_of(own, start, own_steps_to_carry))
            quarter.verdicts[sku] = encoded(part_of(verdicts, start, lambda earlier: earlier[-1:]))
            by_offer = {
                market_files.steps_key(offer.site, offer.offer_id): part_of(steps, start, rival_steps_to_carry)
                for offer, steps in offers.items()
            }
            quarter.offers[sku] = encoded(by_offer)
            first = max(0, bisect_left(sales.days, start.toordinal()) - 1)
            end = bisect_left(sales.days, market_files.next_quarter(start).toordinal())
            quarter.sales[sku] = encoded(UnitsSold(sales.days[first:end], sales.units[first:end]))

    def save(self, files):
        counts = Counter()
        log_ratios = 0.0
        for day in self.days:
            counts.update(self.new_verdicts[day])
            log_ratios += self.new_log_ratios[day]
            index = 100 * math.exp(log_ratios / (counts.total() - counts[Verdict.UNKNOWN]))
            by_verdict = {verdict: counts[verdict] for verdict in Verdict}
            morning = MorningRecord(day=day, made_at=self.time_on(day), counts=by_verdict, index=index)
            self.quarters[market_files.quarter_of(day)].mornings.append(morning)
        for start, quarter in self.quarters.items():
            market_files.quarter_file(files, "CLP", start).write(quarter)
        market_files.register_file(files, "CLP").write(self.register)


def part_of(steps, start, to_carry):
    """A quarter's steps, after those that it opens with."""
    days = [step.day for step in steps]
    first = bisect_left(days, start)
    return [*to_carry(steps[:first]), *steps[first : bisect_left(days, market_files.next_quarter(start))]]


def invent_history(folder: Path, products: int, days: int = 365) -> None:
    """Make a working folder with settings, a catalogue, and a history that ends today."""
    folder.mkdir(parents=True)
    (folder / "pricedawn.toml").write_text(SETTINGS, encoding="utf-8")
    context = open_workspace(folder)
    year = InventedYear(load_sites(context), context.today, days)
    with (folder / "catalog.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(("sku", "title", "brand", "category", "tags", "price", "cost", "units_sold"))
        writer.writerows(year.add_product(number) for number in range(products))
    year.save(context.files)
    context.store.close()


def time_lookups(context):
    """Read the whole history and the changes of a few products, from a history that is opened afresh."""
    every_sku = [product.sku for product in open_history(context).catalog()]
    middle = every_sku[len(every_sku) // 2]
    for name, choose in [
        ("one product", lambda history: [middle]),
        ("a page of 100 products", lambda history: list(islice(history.skus(after=middle), 100))),
        ("100 scattered products", lambda history: every_sku[:: max(1, len(every_sku) // 100)]),
    ]:
        started = time.process_time()
        history = open_history(context)
        scope = ExportScope(only=ProductFilter(sku=choose(history)))
        changes = sum(1 for _ in changes_table(history, scope))
        halfway = time.process_time()
        rows = sum(1 for _ in history_table(history, replace(scope, first=history.last_day - timedelta(29))))
        print(
            f"{name}: opening and all {changes} changes in {halfway - started:.2f} CPU seconds;"
            f" the last 30 days' {rows} rows in {time.process_time() - halfway:.2f} more"
        )


def time_reading(context):
    """List every change of a period, from a history that is opened afresh, as a page does."""
    last = open_history(context).last_day
    for name, first, only in [
        ("the last 30 days", last - timedelta(29), None),
        ("one brand's whole history", date.min, ProductFilter(brand="Brand 7")),
        ("the whole history", date.min, None),
    ]:
        started = time.process_time()
        products = open_history(context).products(first, last, only=only)
        count = sum(len(changes_of(product, first, last)) for product in products)
        print(f"{name}: {count} changes in {time.process_time() - started:.2f} CPU seconds")
    size = sum(context.files.size(name) for name in context.files.names("history/market"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"files, with their spare copies: {size / 1e6:.1f} MB; peak memory: {peak:.0f} MiB")


class Tomorrow(SystemClock):
    def now(self):
        return super().now() + ONE_DAY


def time_a_morning(context):
    """See every offer today and tomorrow, 2% of them at a new price, and make tomorrow's report."""
    chance = random.Random(2)
    calendar = context.settings.calendar
    now = context.clock.now()
    for history in open_history(context).products(context.today, context.today):
        offers = []
        matches = []
        for followed in history.offers:
            price = followed.steps[-1].price
            offer = Offer(
                site=followed.site,
                external_id=followed.offer_id,
                url=followed.url,
                price=price,
                was_price=followed.steps[-1].was_price,
                currency="CLP",
                availability=Availability.IN_STOCK if price else Availability.OUT_OF_STOCK,
                seen_at=now,
                first_seen=context.today,
                page=followed.offer_id,
            )
            offer, _ = with_sighting(offer, calendar)
            new_price = price - 10 if price and chance.random() < 0.02 else price
            offers.append(with_sighting(replace(offer, seen_at=now + ONE_DAY, price=new_price), calendar)[0])
            same = {"kind": MatchKind.IDENTICAL, "method": MatchMethod.GTIN, "score": 1.0}
            matches.append(Match(sku=history.product.sku, site=offer.site, offer_id=offer.external_id, **same))
        context.store.put(OFFERS, offers)
        context.store.put(MATCHES, matches)

    keep_morning = report.keep_morning

    def timed(*arguments):
        started = time.process_time()
        problems = keep_morning(*arguments)
        print(f"adding a morning to the history: {time.process_time() - started:.2f} CPU seconds", *problems)
        return problems

    report.keep_morning = timed
    context = replace(context, clock=Tomorrow())
    catalog = load_catalog(context)
    started = time.process_time()
    report.make_report(context, catalog)
    print(f"the whole morning: {time.process_time() - started:.2f} CPU seconds")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--products", type=int, default=3000)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--morning", action="store_true")
    options = parser.parse_args()
    if not options.folder.exists():
        invent_history(options.folder, options.products, options.days)
    elif (options.folder / "pricedawn.toml").read_text(encoding="utf-8") != SETTINGS:
        raise SystemExit(f"{options.folder} was not made by this benchmark. Name a new folder.")
    workspace = open_workspace(options.folder)
    time_lookups(workspace)
    time_reading(workspace)
    if options.morning:
        time_a_morning(workspace)

"""Time the morning report on an invented market: 50,000 products, 20 rivals, a million offers and 150,000 matches.

Usage: python benchmarks/morning.py FOLDER [--products N]

FOLDER is filled on the first run, and reused. Each morning runs in a process of its own, for its peak memory.
"""

import argparse
import multiprocessing
import random
import resource
import shutil
import time
from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

from pricedawn.jobs.morning.report import make_report
from pricedawn.jobs.sites import load_sites
from pricedawn.local.workspace import open_workspace
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.offer import Availability, Offer, PricePoint, PriceSource
from pricedawn.model.product import Catalog, Product
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS, PRICES

SITES, RIVALS_EACH, NIGHTS = 20, 3, 7
FIRST = datetime(2030, 3, 4, 7, tzinfo=UTC)
WORDS = ["crema", "sérum", "eau de parfum", "champú", "noche", "azul", "intense", "reparador", "mate", "solar", "rosa"]
SETTINGS = """
[shop]
name = "Aurora"
catalog = "catalog.csv"
currency = "CLP"
vat = 0.19
[bot]
name = "AuroraBot"
info_url = "https://aurora.example/bot"
[pricing]
min_margin = 0.1
endings = 990
[sites]
""" + "".join(f'rival{number} = "https://rival{number}.example"\n' for number in range(SITES))


@dataclass
class ShiftedClock:
    """It runs at the real speed, so that time budgets bite."""

    shift: timedelta

    def now(self):
        return datetime.now(UTC) + self.shift

    def sleep(self, seconds):
        time.sleep(seconds)


class CountedStore:
    def __init__(self, store):
        self.store, self.calls = store, Counter()

    def __getattr__(self, name):
        def call(table, *args, **options):
            self.calls[f"{name} {getattr(table, 'name', 'barcodes')}"] += 1
            return getattr(self.store, name)(table, *args, **options)

        return call


def catalog_of(size):
    chance = random.Random(1)
    return Catalog(
        products=tuple(
            Product(
                sku=f"AU-{number}",
                title=f"{' '.join(chance.sample(WORDS, 5))} {chance.randrange(10, 900)} ml",
                brand=f"Brand {chance.randrange(800)}",
                category=f"Category {chance.randrange(120)}",
                gtin=f"0952{number:010}",
                price=(price := Decimal(chance.randrange(300, 20_000) * 10)),
                cost=price // 2,
                units_sold=chance.randrange(50),
            )
            for number in range(size)
        )
    )


def fill(folder, size):
    """Each rival sells every product. A seventh of its offers are matched, and have a week of prices."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "pricedawn.toml").write_text(SETTINGS)
    context, chance, products = open_workspace(folder), random.Random(2), catalog_of(size).products
    days = [FIRST.date() - timedelta(back) for back in range(NIGHTS)]
    for place, site in enumerate(load_sites(context)):
        offers = [
            Offer(
                site=site.key,
                external_id=(key := f"{chance.getrandbits(64):016x}"),
                url=f"{site.settings.url}products/{product.title.replace(' ', '-')}-{key[:6]}",
                title=product.title.title(),
                price=round(product.price * Decimal(chance.uniform(0.9, 1.25))),
                currency="CLP",
                availability=Availability.IN_STOCK,
                price_source=PriceSource.JSON_LD,
                seen_at=FIRST,
                first_seen=days[-1],
                page=key,
            )
            for product in products
        ]
        pairs = [pair for n, pair in enumerate(zip(products, offers, strict=True)) if (n + place) % SITES < RIVALS_EACH]
        same = {"site": site.key, "kind": MatchKind.IDENTICAL, "method": MatchMethod.GTIN, "score": 1.0}
        context.store.put(OFFERS, offers)
        context.store.put(MATCHES, [Match(sku=p.sku, offer_id=offer.external_id, **same) for p, offer in pairs])
        context.store.put(PRICES, [point(offer, day) for _, offer in pairs for day in days])
    context.store.close()


def point(offer, day):
    state = {"price": offer.price, "currency": offer.currency, "availability": offer.availability}
    return PricePoint(site=offer.site, external_id=offer.external_id, day=day, **state)


def crawl(folder, night):
    """Every matched offer is seen again, and one in twenty has a new price."""
    context, chance, now = open_workspace(folder), random.Random(night), FIRST + timedelta(night)
    for site in load_sites(context):
        ids = [match.offer_id for match in context.store.query(MATCHES, site.key)]
        offers = [
            replace(offer, seen_at=now, price=offer.price + (chance.random() < 0.05) * chance.randrange(-100, 100))
            for offer in context.store.get_many(OFFERS, site.key, ids).values()
        ]
        context.store.put(OFFERS, offers)
        context.store.put(PRICES, [point(offer, now.date()) for offer in offers])
    context.store.close()


def morning(folder, size, night):
    context = open_workspace(folder, ShiftedClock(FIRST + timedelta(night) - datetime.now(UTC)))
    context, catalog = replace(context, store=CountedStore(context.store)), catalog_of(size)
    started = time.process_time()
    summary = make_report(context, catalog)
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    sizes = {Path(name).name: f"{(folder / name).stat().st_size / 1e6:.1f} MB" for name in summary.files}
    print(f"morning {night + 1}: {seconds:.0f} CPU seconds, {peak:.0f} MiB\n  {sizes}\n  {dict(context.store.calls)}")


def browse(folder):
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
        steps = {
            "open": (lambda: page.goto(max(folder.resolve().glob("reports/*/report.html")).as_uri()), "#table .name"),
            "sort": (lambda: page.select_option("[name=order]", "product"), "[aria-sort]"),
            "search": (lambda: page.fill("[name=search]", "serum rosa"), "#reset"),
            "chart": (lambda: page.click("#table .name"), ".chart"),
        }
        for name, (step, result) in steps.items():
            started = time.perf_counter()
            step()
            page.wait_for_selector(result)
            print(f"page, {name}: {time.perf_counter() - started:.2f} s")


def apart(job, *args):
    process = multiprocessing.Process(target=job, args=args)
    process.start()
    process.join()
    if process.exitcode:
        raise SystemExit(process.exitcode)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--products", type=int, default=50_000)
    options = parser.parse_args()
    if not options.folder.exists():
        apart(fill, options.folder, options.products)
    elif (options.folder / "pricedawn.toml").read_text() != SETTINGS:
        raise SystemExit(f"{options.folder} was not made by this benchmark. Name a new folder.")
    shutil.rmtree(options.folder / "history", ignore_errors=True)
    for night in range(3):
        apart(crawl, options.folder, night)
        apart(morning, options.folder, options.products, night)
    if shutil.which("chromium"):
        browse(options.folder)

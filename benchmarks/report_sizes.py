"""Measure what a year's reports take on disk, for 24,000 matched offers: by default 3,000 products at eight rivals.

Usage: python -m benchmarks.report_sizes [--products N] [--rivals N]

It makes two real mornings with signed links, and 2% of the prices change in between. The second report is measured when
new, and again as each of the two tidyings leaves it. A year is the sum over 365 ages.
"""

import argparse
import random
import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

from benchmarks.morning import FIRST, SETTINGS, ShiftedClock, catalog_of
from pricedawn.jobs.access.links import report_links
from pricedawn.jobs.morning.old_reports import EMAIL_STAYS_WHOLE_FOR, lighten_old_reports
from pricedawn.jobs.morning.report import make_report
from pricedawn.jobs.sites import load_sites
from pricedawn.local.workspace import open_workspace
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.offer import Availability, Offer, PriceSource
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS

WEB = '[web]\nurl = "https://prices.aurora.example"\n'


def open_on(folder, night):
    return open_workspace(folder, ShiftedClock(FIRST + timedelta(night) - datetime.now(UTC)))


def fill(context, products, rivals):
    """Give each product a matched offer at that many sites, and return the offers."""
    chance = random.Random(2)
    same = {"kind": MatchKind.IDENTICAL, "method": MatchMethod.GTIN, "score": 1.0}
    offers = []
    matches = []
    for site in load_sites(context)[:rivals]:
        for product in products:
            key = f"{chance.getrandbits(64):016x}"
            offer = Offer(
                site=site.key,
                external_id=key,
                url=f"{site.settings.url}products/{product.title.replace(' ', '-')}-{key[:6]}",
                title=product.title.title(),
                gtin=product.gtin,
                price=Decimal(round(product.price * Decimal(chance.uniform(0.9, 1.25)))),
                currency="CLP",
                availability=Availability.IN_STOCK,
                price_source=PriceSource.JSON_LD,
                seen_at=FIRST,
                first_seen=FIRST.date(),
                page=key,
            )
            offers.append(offer)
            matches.append(Match(sku=product.sku, site=site.key, offer_id=key, offer_gtin=offer.gtin, **same))
    context.store.put(OFFERS, offers)
    context.store.put(MATCHES, matches)
    return offers


def seen_again(offers, night):
    chance = random.Random(night)
    for offer in offers:
        seen_at = FIRST + timedelta(days=night, seconds=-chance.randrange(5 * 3600))
        step = chance.randrange(10, 200) if chance.random() < 0.02 else 0
        yield replace(offer, seen_at=seen_at, price=offer.price + step)


def show_day(label, folder):
    sizes = {file.name: file.stat().st_size for file in sorted(folder.iterdir())}
    files = ", ".join(f"{name} {size / 1e6:.2f}" for name, size in sizes.items())
    print(f"{label}: {sum(sizes.values()) / 1e6:.2f} MB ({files})", flush=True)
    return sum(sizes.values())


def measure(folder, size, rivals):
    (folder / "pricedawn.toml").write_text(WEB + SETTINGS)
    catalog = catalog_of(size)
    context = open_on(folder, 0)
    offers = fill(context, catalog.products, rivals)
    context.store.close()
    second = folder / "reports" / str(FIRST.date() + timedelta(1))
    for night in (0, 1):
        context = open_on(folder, night)
        offers = list(seen_again(offers, night))
        context.store.put(OFFERS, offers)
        make_report(context, catalog, links=report_links(context))
        context.store.close()
    sizes = [show_day("A new report", second)]  # by age in days
    for age in (EMAIL_STAYS_WHOLE_FOR.days, context.settings.web.link_days + 1):
        context = open_on(folder, 1 + age)
        lighten_old_reports(context)
        context.store.close()
        sizes += sizes[-1:] * (age - len(sizes))
        sizes.append(show_day(f"After {age} days", second))
    sizes += sizes[-1:] * (365 - len(sizes))
    for days in (180, 365):
        print(f"Kept for {days} days: {sum(sizes[:days]) / 1e9:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--products", type=int, default=3_000)
    parser.add_argument("--rivals", type=int, default=8)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), options.products, options.rivals)

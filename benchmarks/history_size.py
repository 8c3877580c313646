"""How large the store is after a year in which every offer is seen each night.

Usage: python -m benchmarks.history_size [--offers N] [--nights N] [--changing SHARE] [--quick]

Each night the real writer stores, in a real SQLite file, every offer with its aliases, description and page.
With --quick, an offer that has not changed is not written. Its nights are added in one step, by the writer's own
function, when it next changes and on the last night. The store ends with the same items.
"""

import argparse
import random
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from pricedawn.jobs.history.offer_history import daily_prices
from pricedawn.jobs.offers.batch import Batch
from pricedawn.jobs.offers.spells import with_spells
from pricedawn.jobs.offers.writer import OfferWriter
from pricedawn.local.workspace import open_workspace
from pricedawn.model.offer import Availability, Listing, PriceSource
from pricedawn.model.page import Page, PageState, Validators, page_key
from pricedawn.model.price_spells import sighting_of
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import PAGES
from tests.support.builders import gtin, settings_text
from tests.support.clock import FakeClock

_SITE = "0123456789abcdef"
_SLUG = "perfume-mujer-bruma-de-medianoche-eau-de-parfum-100-ml"
_CHECKED_OFFERS = 200


def listing(number: int, price: int) -> Listing:
    return Listing(
        url=f"https://www.lila.example/products/{_SLUG}-{number}",
        title=f"Perfume Mujer Bruma de Medianoche Eau de Parfum 100 ml {number}",
        brand="Casa Lila",
        sku=f"CL-{number:06}",
        gtin=gtin(number),
        description="Notas de jazmín, ámbar y vainilla, en un frasco de vidrio. " * 8,
        image_url=f"https://cdn.lila.example/files/1/0555/2222/products/{_SLUG}-{number}.jpg",
        price=Decimal(price),
        was_price=Decimal(99_990),
        currency="CLP",
        availability=Availability.IN_STOCK,
        price_source=PriceSource.JSON_LD,
    )


class Year:
    def __init__(self, context, offers: int):
        self.context = context
        self.prices = [50_000] * offers
        self.ids: dict[int, tuple[str, ...]] = {}

    def read(self, numbers) -> None:
        """Store these offers' pages as read now."""
        batch = Batch(self.context.store, _SITE)
        writer = OfferWriter(self.context, batch, signs={})
        today = self.context.today
        for number in numbers:
            shown = listing(number, self.prices[number])
            key = page_key(shown.url)
            self.ids[number] = writer.record(key, [shown], self.ids.get(number, ()))
            page = Page(site=_SITE, key=key, url=shown.url, state=PageState.READ, tried_on=today, read_on=today)
            batch.put(PAGES, [replace(page, offer_ids=self.ids[number], validators=Validators(key * 2))])
            batch.save_if_full()
        batch.save()

    def catch_up(self, numbers, yesterday) -> None:
        """Add the sightings that were not written, from each offer's last one up to yesterday."""
        store = self.context.store
        offers = store.get_many(OFFERS, _SITE, [self.ids[number][0] for number in numbers]).values()
        caught_up = []
        for offer in offers:
            unchanged = sighting_of(offer, offer.seen_at, self.context.settings.calendar.day_of(offer.seen_at))
            caught_up.append(with_spells(offer, [replace(unchanged, last_day=yesterday)]).offer)
        store.put(OFFERS, caught_up)


def measure(folder: Path, *, offers: int, nights: int, changing: float, quick: bool) -> int:
    """Fill the folder's store, check a sample of its history, and give its size in bytes."""
    (folder / "pricedawn.toml").write_text(settings_text('lila = "https://www.lila.example"'))
    context = open_workspace(folder, FakeClock())
    chance = random.Random(0)
    year = Year(context, offers)
    everything = range(offers)
    year.read(everything)
    expected = [[price] for price in year.prices[:_CHECKED_OFFERS]]
    for night in range(1, nights):
        yesterday = context.today
        context.clock.advance(days=1, microseconds=chance.randrange(1000))
        changed = chance.sample(everything, round(offers * changing))
        for number in changed:
            year.prices[number] += chance.choice((-1, 1)) * chance.randrange(10, 900)
        to_write = changed if quick and night < nights - 1 else everything
        if quick:
            year.catch_up(to_write, yesterday)
        year.read(to_write)
        for number, prices in enumerate(expected):
            prices.append(year.prices[number])
    for number, prices in enumerate(expected):
        offer = context.store.get(OFFERS, _SITE, year.ids[number][0])
        if [point.price for point in daily_prices(context.store, offer)] != prices:
            raise RuntimeError(f"The history of offer {number} is wrong.")
    context.store.close()
    return sum(file.stat().st_size for file in folder.glob("pricedawn.db*"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--offers", type=int, default=24_000)
    parser.add_argument("--nights", type=int, default=365)
    parser.add_argument("--changing", type=float, default=0.02, help="the share of offers that change each night")
    parser.add_argument("--quick", action="store_true")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print(f"The store: {measure(Path(folder), **vars(asked)) / 1e6:.1f} MB")
        with closing(sqlite3.connect(Path(folder) / "pricedawn.db")) as database:
            kinds = database.execute("SELECT kind, count(*), sum(length(body)) FROM items GROUP BY kind").fetchall()
    for kind, count, size in kinds:
        print(f"  {kind}: {count:,} items, {size / 1e6:.1f} MB of JSON")


if __name__ == "__main__":
    main()

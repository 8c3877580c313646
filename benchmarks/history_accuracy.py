"""Check `export history` and `export changes` against what a real market's own files say.

MARKET holds market.toml, listings.csv.gz (shop, id, title, brand, gtin) and prices.csv.gz (night, shop, id, price),
which has a row for each change, with no price when a shop runs out. The answers are worked out from those alone.

If FOLDER is new, the nights are first replayed into it, with each rival as a file of prices. Or else name a folder in
which the same nights were crawled. Products that were matched by anything but their barcode are counted, not judged.
It exits with 1 if a row is wrong, or missing for no known reason.

Usage: python benchmarks/history_accuracy.py MARKET FOLDER
"""

import argparse
import csv
import gzip
import json
import statistics
import sys
import tomllib
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path

from typer.testing import CliRunner

from pricedawn.cli.app import app
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import SystemClock
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.morning.report import make_report
from pricedawn.jobs.offers.price_lists import read_price_lists
from pricedawn.local.workspace import open_workspace

FURTHEST_APART = 5  # a price of more than five times ours, or under a fifth, is doubted
SETTINGS = """
[shop]
name = "Aurora"
catalog = "catalog.csv"
currency = "{currency}"
[bot]
name = "AuroraBot"
info_url = "https://aurora.example/bot"
[sites]
"""


def read_table(path):
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


class Market:
    def __init__(self, source):
        about = tomllib.loads((source / "market.toml").read_text(encoding="utf-8"))
        self.merchant = about["merchant"]
        self.currency = about["currency"]
        self.rivals = about["barcoded"]
        self.listings = defaultdict(list)  # by shop
        for listing in read_table(source / "listings.csv.gz"):
            self.listings[listing["shop"]].append(listing)
        changes = defaultdict(dict)
        for row in read_table(source / "prices.csv.gz"):
            changes[int(row["night"])][row["id"]] = Decimal(row["price"]) if row["price"] else None
        self.nights = []  # for each, the price of every listing so far, by id
        for night in range(max(changes) + 1):
            self.nights.append((self.nights[-1] if night else {}) | changes[night])
        if any(None in prices.values() for prices in self.nights):
            raise SystemExit("In this market shops run out, which this check does not work out.")

    def products(self):
        """Yield each of our SKUs with the rivals' listings that have its barcode."""
        by_barcode = defaultdict(list)
        for rival in self.rivals:
            for listing in self.listings[rival]:
                by_barcode[listing["gtin"]].append(listing)
        for ours in self.listings[self.merchant]:
            yield ours["id"], by_barcode[ours["gtin"]]


class ShiftedClock(SystemClock):
    def __init__(self, days):
        self.shift = timedelta(days=days)

    def now(self):
        return super().now() + self.shift


def replay(market, folder):
    """Make each night's report, so that the last is today's."""
    folder.mkdir(parents=True)
    sites = "".join(f'{name} = {{ price_list = "{name}.csv", role = "competitor" }}\n' for name in market.rivals)
    (folder / "pricedawn.toml").write_text(SETTINGS.format(currency=market.currency) + sites, encoding="utf-8")
    for night, prices in enumerate(market.nights):
        context = replace(open_workspace(folder), clock=ShiftedClock(night + 1 - len(market.nights)))
        write_shop(folder / "catalog.csv", market.listings[market.merchant], prices)
        for name in market.rivals:
            write_shop(folder / f"{name}.csv", market.listings[name], prices, date=context.today)
        read_price_lists(context)
        catalog = load_catalog(context)
        match_all(context, catalog.products)
        make_report(context, catalog)
        context.store.close()


def write_shop(path, listings, prices, **more):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["sku", "title", "brand", "gtin", "price", *more], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(
            row | more | {"sku": row["id"], "price": prices[row["id"]]} for row in listings if row["id"] in prices
        )


def believed(price, ours):
    return ours / FURTHEST_APART <= price <= ours * FURTHEST_APART


def true_history(market):
    """Yield night, SKU, rival, its lowest price, ours and the verdict."""
    for sku, listings in market.products():
        for night, prices in enumerate(market.nights):
            ours = prices.get(sku)
            lowest = {}
            for listing in listings:
                price = prices.get(listing["id"])
                if ours and price and believed(price, ours):
                    lowest[listing["shop"]] = min(price, lowest.get(listing["shop"], price))
            for rival, price in lowest.items():
                yield night, sku, rival, price, ours, verdict(ours, min(lowest.values()))


def verdict(ours, best):
    if abs(ours - best) <= best / 100:
        return "tie"
    return "win" if ours < best else "lose"


def true_changes(market):
    """Yield night, SKU, rival or None for ours, kind, and the prices before and after."""
    for sku, listings in market.products():
        for night in range(1, len(market.nights)):
            yesterday = market.nights[night - 1]
            today = market.nights[night]
            rivals = [(listing["shop"], listing["id"]) for listing in listings if sku in yesterday]
            for site, listing_id in [(None, sku), *rivals]:
                before = yesterday.get(listing_id)
                after = today.get(listing_id)
                if before != after:
                    kind = "new" if before is None else "cut" if after < before else "rise"
                    yield night, sku, site, kind, before, after


def export(folder, table, *options):
    arguments = ["-C", str(folder), "export", table, "--format", "jsonl", *options]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def money(text):
    return text and Decimal(text)


def compare(name, true_rows, given_rows, *, unjudged, why_missing):
    """Print how the rows differ. Say whether none is wrong, and none is missing for no known reason."""
    true = Counter(row for row in true_rows if row[1] not in unjudged)
    given = Counter(row for row in given_rows if row[1] not in unjudged)
    wrong = list((given - true).elements())
    missing = list((true - given).elements())
    reasons = Counter(why_missing(*row[:3]) or "no known reason" for row in missing)
    print(f"{name}: {(true & given).total()} of {true.total()} given, {len(wrong)} wrong; missing: {dict(reasons)}")
    unexplained = [row for row in missing if not why_missing(*row[:3])]
    for label, rows in (("wrong", wrong), ("missing", unexplained)):
        for row in rows[:10]:
            print(f"  {label}:", *row)
    return not wrong and not unexplained


def indices(rows):
    """Give each night's geometric mean of our price over the best, from rows of the history."""
    ratios = defaultdict(dict)
    for night, sku, _, price, ours, _ in rows:
        ratios[night][sku] = max(ours / price, ratios[night].get(sku, 0))
    return {night: 100 * statistics.geometric_mean(map(float, by_sku.values())) for night, by_sku in ratios.items()}


def check(market, folder):
    matches = export(folder, "matches")
    unjudged = {match["sku"] for match in matches if match["kind"] == "identical" and match["method"] != "gtin"}
    print(f"{len(unjudged)} of {len(market.listings[market.merchant])} products are not judged")
    history = [row for row in export(folder, "history") if row["price"]]
    first_day = date.fromisoformat(min(row["date"] for row in history))

    def night_of(row):
        return (date.fromisoformat(row["date"]) - first_day).days

    def changes(*options):
        for row in export(folder, "changes", *options):
            yield night_of(row), row["sku"], row["site"], row["kind"], money(row["before"]), money(row["after"])

    given = [
        (night_of(row), row["sku"], row["site"], money(row["price"]), money(row["our_price"]), row["verdict"])
        for row in history
    ]
    true = list(true_history(market))
    moves = list(true_changes(market))
    busiest = Counter(move[0] for move in moves).most_common(1)[0][0]
    day = str(first_day + timedelta(days=busiest))
    moves_then = [move for move in moves if move[0] == busiest]
    matched = {(match["sku"], match["site"]) for match in matches if match["kind"] == "identical"}

    read = {row[:3] for row in given}

    def why_missing(night, sku, site):
        if site and (sku, site) not in matched:
            return "not matched"
        if site and night and sku not in market.nights[night - 1]:
            return "the product joined that day"
        if site and night > 1 and sku not in market.nights[night - 2] and (night - 1, sku, site) not in read:
            return "the product joined the day before, and the offer had no price then"
        return None

    score = partial(compare, unjudged=unjudged, why_missing=why_missing)
    results = [
        score("history", true, given),
        score("changes", moves, changes()),
        score("the busiest day's changes", moves_then, changes("--from", day, "--to", day)),
    ]
    # The index is of the whole shop, so the products that are not judged count with the prices that were given.
    whole_market = [row for row in true if row[1] not in unjudged] + [row for row in given if row[1] in unjudged]
    expected = indices(whole_market)
    furthest = max(abs(row["index"] - expected[night_of(row)]) for row in history)
    print(f"index: at most {furthest:.3f} points from the whole market's, on {len(expected)} mornings")
    return all(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("market", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    real_market = Market(options.market)
    if not options.folder.exists():
        replay(real_market, options.folder)
    sys.exit(not check(real_market, options.folder))

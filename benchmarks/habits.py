"""Plant leaders and followers in the simulator, and count how many are found and how many are made up.

Usage: python -m benchmarks.habits [--seeds FIRST LAST] [--goods N] [--days N] [--crawl FOLDER]

Each seed is run twice: as `demo/leaders.py` describes it, and with nobody following anyone.
`--crawl` instead serves the first seed's shops on this machine, and runs each night and morning in FOLDER, a new one.
"""

import argparse
import csv
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from pricedawn.demo.leaders import HABITS, OURS, ShopWithHabits, invent_tags
from pricedawn.demo.market import all_goods, our_goods
from pricedawn.demo.server import serve
from pricedawn.demo.storefront import Storefront
from pricedawn.demo.story import DemoClock
from pricedawn.demo.suppliers import TRENDS
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.history.habits import habits_in
from pricedawn.jobs.history.market_history import open_history
from pricedawn.jobs.history.selection import Selection
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.morning.report import make_report
from pricedawn.local.night import LocalNight
from pricedawn.local.workspace import open_workspace
from pricedawn.model.period import Period
from tests.support.habits import followers_found, followers_planted, simulated_habits

SETTINGS = """
[shop]
name = "Aurora"
catalog = "catalog.csv"
currency = "CLP"
[bot]
name = "AuroraBot"
info_url = "https://aurora.example/bot"
[crawl]
delay = 0
allow_private_addresses = true
[sites]
"""


def score(found, counts, *, habits, names=None):
    planted = followers_planted(habits)
    followers = followers_found(found, names)
    counts["followers planted"] += len(planted)
    counts["found"] += len(planted.keys() & followers.keys())
    counts["with the right delay"] += len(planted.items() & followers.items())
    counts["pairs that don't follow"] += len(habits) * (len(habits) - 1) - len(planted)
    counts["made up"] += len(followers.keys() - planted.keys())
    for rival in found.rivals:
        planted_days = habits[names[rival.site] if names else rival.site].sale_days
        said = rival.sales.usual_days
        counts["lengths of sales"] += 1
        counts["said"] += said is not None
        counts["right to the day"] += said == planted_days
        counts["within a day"] += said is not None and abs(said - planted_days) <= 1


def simulate(seeds, goods, days):
    counts = Counter()
    independent = {shop: replace(habit, leader=None) for shop, habit in HABITS.items()}
    for seed in seeds:
        for habits in (HABITS, independent):
            score(simulated_habits(goods=goods, length=days, seed=seed, habits=habits), counts, habits=habits)
    return counts


def crawl(folder, seed, days):
    tags = {good: invent_tags(good, days=days, seed=seed, habits=HABITS) for good in all_goods()}
    clock = DemoClock()
    (folder / "trends").mkdir(parents=True)
    (folder / "trends" / "relatedQueries.csv").write_text(TRENDS, encoding="utf-8")
    with ExitStack() as stack:
        settings = SETTINGS
        for key in sorted(HABITS.keys() - {OURS}):
            shop = ShopWithHabits(key=key, name=key, colour="#333", tags={good: tags[good][key] for good in tags})
            address = stack.enter_context(serve(Storefront(shop, lambda: clock.nights_ago).answer))
            settings += f'{key} = "{address}"\n'
        (folder / "pricedawn.toml").write_text(settings, encoding="utf-8")
        context = replace(open_workspace(folder), clock=clock)
        for clock.nights_ago in reversed(range(days)):
            write_catalog(folder, {good: tags[good][OURS][-1 - clock.nights_ago].price for good in our_goods()})
            LocalNight(context).run()
            catalog = load_catalog(context)
            match_all(context, catalog.products)
            make_report(context, catalog)
    history = open_history(context)
    found = habits_in(context, Selection(history=history, period=Period.ending(context.today, days=days)))
    counts = Counter()
    score(found, counts, habits=HABITS, names=history.site_names)
    return counts


def write_catalog(folder, prices):
    with (folder / "catalog.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(("sku", "title", "brand", "gtin", "price", "cost", "rrp", "units_sold"))
        for good, price in prices.items():
            units_sold = round(30 * (good.price / price) ** 3)
            writer.writerow((good.number, good.title, good.brand, good.gtin, price, good.cost, good.price, units_sold))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs=2, default=(101, 120))
    parser.add_argument("--goods", type=int, default=100)
    parser.add_argument("--days", type=int, default=90)
    parser.add_argument("--crawl", type=Path)
    options = parser.parse_args()
    first_seed, last_seed = options.seeds
    if options.crawl:
        totals = crawl(options.crawl, first_seed, options.days)
    else:
        totals = simulate(range(first_seed, last_seed + 1), options.goods, options.days)
    for name, count in totals.items():
        print(f"{name}: {count}")

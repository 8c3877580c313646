"""How long the matching job takes on a whole market: on a first night, with 2% changed, and with nothing changed.

    OPENBLAS_NUM_THREADS=1 python benchmarks/matching_speed.py [--products 50000] [--profile FOLDER]

It runs the real job on SQLite, each night in a new process. Times are CPU seconds. The market is invented: five rivals
with 20 offers in all for each of our products. Three of them, and we, show barcodes on nine listings in ten.
"""

import argparse
import cProfile
import multiprocessing
import random
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

from invented_market import Market
from stdnum import ean

from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.matching.whole_market import match_whole_market
from pricedawn.jobs.sites import load_sites
from pricedawn.local.workspace import open_workspace
from pricedawn.match.item import Item
from pricedawn.model.gtin import Gtin
from pricedawn.model.offer import Offer
from pricedawn.model.product import Product
from pricedawn.store.tables.offers import OFFERS

RIVALS = ("lila", "faro", "duna", "cima", "vega")
RIVALS_WITH_BARCODES = RIVALS[:3]
SETTINGS = """
shop = { name = "Aurora", catalog = "none.csv", currency = "CLP" }
bot = { name = "AuroraBot", info_url = "https://aurora.example/bot" }
[sites]
""" + "\n".join(f'{name} = "https://{name}.example"' for name in RIVALS)
OFFERS_FOR_EACH_PRODUCT = 20
THINGS_FOR_EACH_PRODUCT = 12  # so a rival has a third of all that exists, and of what we sell
WITH_A_BARCODE = 0.9
CHANGED = 0.02


def stock(folder: Path, size: int) -> None:
    """Write the settings, the catalogue and the rivals' offers."""
    (folder / "pricedawn.toml").write_text(SETTINGS, encoding="utf-8")
    market = Market(size, devices=0.3)
    things = list(market._things(size * THINGS_FOR_EACH_PRODUCT))
    rand = random.Random(size)

    def shelf(name: str, count: int, *, style: int, has_barcodes: bool) -> list[Item]:
        items = []
        for number in rand.sample(range(len(things)), count):
            item = market._listed(f"{name}-{number}", things[number], style, name)
            is_own_label = not things[number].brand
            if has_barcodes and not is_own_label and rand.random() < WITH_A_BARCODE:
                item.gtin = _barcode(number)
            items.append(item)
        return items

    context = open_workspace(folder)
    with closing(context.store):
        ours = shelf("aurora", size, style=0, has_barcodes=True)
        _products_file(context).write([_product(item) for item in ours])
        for place, site in enumerate(load_sites(context), start=1):
            count = size * OFFERS_FOR_EACH_PRODUCT // len(RIVALS)
            items = shelf(site.name, count, style=place % 2, has_barcodes=site.name in RIVALS_WITH_BARCODES)
            context.store.put(OFFERS, (_offer(site.key, item) for item in items))


def change(folder: Path) -> None:
    """Give new titles to 2% of the products and of the offers."""
    context = open_workspace(folder)
    rand = random.Random(0)
    with closing(context.store):
        for site in load_sites(context):
            offers = context.store.query(OFFERS, site.key)
            context.store.put(OFFERS, [_retitled(offer) for offer in offers if rand.random() < CHANGED])
        products = _products_file(context).read() or []
        _products_file(context).write([_retitled(ours) if rand.random() < CHANGED else ours for ours in products])


def night(folder: Path, profile_file: Path | None) -> tuple[float, float]:
    """Match the market, and give the CPU seconds and the peak memory in MiB."""
    context = open_workspace(folder)
    with closing(context.store):
        products = _products_file(context).read() or []
        start = time.process_time()
        with cProfile.Profile() if profile_file else nullcontext() as profile:
            outcome = match_whole_market(context, products)
        seconds = time.process_time() - start
    if outcome.failed_sites:
        raise SystemExit(f"These sites were not matched: {outcome.failed_sites}")
    if profile:
        profile.dump_stats(profile_file)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(size: int, profiles: Path | None) -> None:
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        folder = Path(scratch)
        pool.submit(stock, folder, size).result()
        print(f"{size:,} products, {size * OFFERS_FOR_EACH_PRODUCT:,} offers", flush=True)
        for name in ("first", "changed", "unchanged"):
            if name == "changed":
                pool.submit(change, folder).result()
            seconds, peak = pool.submit(night, folder, profiles and profiles / f"{name}.prof").result()
            kept = sum(file.stat().st_size for file in (folder / ".pricedawn").rglob("*")) / 2**20
            print(f"  {name} night: {seconds:.1f} s, {peak:,.0f} MiB of memory, {kept:,.0f} MiB of files", flush=True)


def _products_file(context: Context) -> KeptFile[list[Product]]:
    return KeptFile(context.files, "products.json.gz", list[Product])


def _barcode(number: int) -> Gtin:
    body = f"0952{number:09}"
    return Gtin(body + ean.calc_check_digit(body))


def _price(item: Item) -> Decimal | None:
    return Decimal(round(item.price)) if item.price else None


def _product(item: Item) -> Product:
    return Product(sku=item.key, title=item.title, gtin=item.gtin, price=_price(item))


def _offer(site: str, item: Item) -> Offer:
    now = datetime.now(UTC)
    return Offer(
        site=site,
        external_id=item.key,
        seen_at=now,
        first_seen=now.date(),
        page=item.key,
        url=f"https://shop.example/p/{item.key}",
        title=item.title,
        gtin=item.gtin,
        price=_price(item),
        currency="CLP",
    )


def _retitled(thing: Offer | Product) -> Offer | Product:
    return replace(thing, title=f"Oferta {thing.title}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--products", type=int, default=50_000)
    parser.add_argument("--profile", type=Path, help="a folder for each night's cProfile file; it slows the nights")
    arguments = parser.parse_args()
    measure(arguments.products, arguments.profile)

"""Time a first night from crawl to email: 15 sites on Shopify, WooCommerce and Jumpseller, 2,000 products each.

Usage: python -m benchmarks.whole_night [--products N]

Three of the sites, one on each platform, are suppliers. The shops run in this process, on loopback.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.loopback import write_settings
from pricedawn.demo.market import Shop, Tag
from pricedawn.demo.server import serve
from pricedawn.demo.story import FRONTS
from pricedawn.demo.wares import many_wares

SITES, SUPPLIERS, TARGET_SECONDS = 15, 3, 180


def priced(wares, number):
    luck, level = Random(number), 0.6 if number < SUPPLIERS else 1

    def variant(each):
        return replace(each, tag=Tag(round(each.tag.price * level * luck.uniform(0.9, 1.2)), None, in_stock=True))

    return [replace(ware, variants=tuple(map(variant, ware.variants))) for ware in wares]


def set_up(folder, wares, origins):
    """We sell three quarters of the products."""
    write_settings(folder, origins[SUPPLIERS:], currency="CLP")
    with (folder / "pricedawn.toml").open("a") as file:
        file.writelines(
            f'supplier{n} = {{ url = "{url}", role = "supplier" }}\n' for n, url in enumerate(origins[:SUPPLIERS])
        )
    rows = (
        f"{it.sku},{ware.title} {it.option or ''},{ware.brand},{it.gtin},{it.tag.price},{it.tag.price * 6 // 10}\n"
        for ware in wares[: len(wares) * 3 // 4]
        for it in ware.variants
    )
    (folder / "catalog.csv").write_text("sku,title,brand,gtin,price,cost\n" + "".join(rows), encoding="utf-8")


def pricedawn(folder, *args):
    command = [sys.executable, "-m", "pricedawn", "-C", folder, *args]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def cpu_of_commands():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main(products):
    wares = many_wares(products)
    with ExitStack() as stack:
        folder, origins = Path(stack.enter_context(TemporaryDirectory())), []
        for number, front in zip(range(SITES), cycle(FRONTS.values())):
            shop = Shop(key=f"shop{number}", name=f"Shop {number}", colour="#333")
            origins.append(
                stack.enter_context(serve(front(shop, partial(lambda it: it, priced(wares, number))).answer))
            )
        set_up(folder, wares, origins)
        started, shops_cpu = time.perf_counter(), time.process_time()
        pricedawn(folder, "crawl")
        crawled, crawl_cpu = time.perf_counter() - started, cpu_of_commands()
        print(f"The crawl: {crawled:.0f} s, {crawl_cpu:.0f} CPU seconds", flush=True)
        print(pricedawn(folder, "report"))
        seconds, used = time.perf_counter() - started, cpu_of_commands()
        print(f"{seconds:.0f} s from crawl to email, against a target of {TARGET_SECONDS}")
        print(f"CPU seconds: {used:.0f}, and {time.process_time() - shops_cpu:.0f} for the shops")
        sites = [json.loads(line) for line in pricedawn(folder, "status", "--json").splitlines()]
        found = pricedawn(folder, "export", "opportunities", "--format", "jsonl").splitlines()
        print("Opportunities:", dict(Counter(json.loads(line)["kind"] for line in found)))
        offers = sum(len(ware.variants) for ware in wares)
        if any(site["offers"] < offers for site in sites) or len(list(folder.glob("reports/*/*.eml"))) != 2:
            raise SystemExit("The night is not whole, so its time does not count.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--products", type=int, default=2000)
    main(parser.parse_args().products)

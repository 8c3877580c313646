"""How soon a first crawl of a large rival reads the pages that a small catalogue needs.

Usage: python -m benchmarks.first_morning FOLDER   (labelled sets, as for benchmarks.labelled_sets)

For each set, 300 products that have counterparts are the catalogue. The rival lists every offer of that set, shuffled,
with its real title as the slug. Where that is under 10,000 pages, the other sets' offers are added. One page in five
more is an article with an offer's title, and no product. The real crawl runs on loopback until it has made 15% of the
requests that the whole site takes.
"""

import argparse
import csv
import re
import tempfile
import threading
from contextlib import closing
from pathlib import Path
from random import Random

from benchmarks.labelled_sets import LabelledSet, read_sets
from benchmarks.loopback import listing, write_settings
from pricedawn.demo.server import serve
from pricedawn.demo.storefront import ShopAnswer
from pricedawn.local.night import LocalNight
from pricedawn.local.workspace import open_workspace
from pricedawn.text.names import name_key

_PRODUCTS, _MIN_PAGES, _SHARE = 300, 10_000, 0.15
_PAGE = (
    '<script type="application/ld+json">{{"@type":"Product","name":"P","sku":"S{0}","offers":{{"price":"9"}}}}</script>'
)


def measure(chosen: LabelledSet, sets: list[LabelledSet]) -> str:
    luck = Random(1)
    skus = set(luck.sample(sorted({sku for sku, _ in chosen.true}), _PRODUCTS))
    stock = [chosen] if len(chosen.theirs) >= _MIN_PAGES else sets
    offers = [(each.name, offer) for each in stock for offer in each.theirs]
    paths = {(name, offer.key): f"/p/{_slug(offer.title)}-{n}" for n, (name, offer) in enumerate(offers, 100_000)}
    articles = [path.replace("/p/", "/blog/") for path in luck.sample(list(paths.values()), len(paths) // 5)]
    pages = luck.sample([*paths.values(), *articles], len(paths) + len(articles))
    wanted = {paths[chosen.name, offer] for sku, offer in chosen.true if sku in skus}
    rows = [(item.key, item.title, item.brand, item.mpn, 10) for item in chosen.ours if item.key in skus]
    asked = _crawl(pages, rows, int(_SHARE * len(pages)))
    found = len(wanted.intersection(asked)) / len(wanted)
    wasted = sum(path.startswith("/blog/") for path in asked)
    requests = f"{len(asked):,} requests ({wasted} for articles)"
    return f"{found:.1%} of {len(wanted)} counterparts in {requests}, of {len(pages):,} pages"


def _crawl(pages: list[str], catalogue: list[tuple[object, ...]], requests: int) -> list[str]:
    asked, enough = [], threading.Event()

    def shop(origin: str, path: str) -> ShopAnswer:
        asked.append(path)
        if len(asked) >= requests:
            enough.set()
        if path.startswith(("/p/", "/blog/")):
            return ShopAnswer((_PAGE.format(path[-6:]) if path.startswith("/p/") else "<p>An article</p>").encode())
        return listing(origin, path, pages)

    with tempfile.TemporaryDirectory() as name, serve(shop) as origin:
        write_settings(Path(name), [origin])
        with Path(name, "catalog.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("sku", "title", "brand", "mpn", "price"), *catalogue])
        context = open_workspace(Path(name))
        with closing(context.store):
            LocalNight(context, enough).run()
    return asked[:requests]


def _slug(title: str) -> str:
    return "-".join(filter(None, map(name_key, re.findall(r"[^\W_]+", title)))).encode("ascii", "ignore").decode()[:120]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    all_sets = read_sets(parser.parse_args().folder)
    for each in all_sets:
        print(f"{each.name}: {measure(each, all_sets)}")

"""Pages per CPU-second from the request to the stored offer, beside Scrapy with extruct, in one run.

Usage: python -m benchmarks.speed FOLDER... [--hosts N] [--rounds N]

Each FOLDER holds real product pages as *.html.gz. This process serves them on loopback, as several hosts. Each crawler
runs in a process of its own and counts its own CPU time, less its imports. Rounds alternate, and the median counts.
Every read is a first read. Each host starts at another page, so that no cache holds a page when it comes round again.
"""

import argparse
import gzip
import json
import multiprocessing
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median
from urllib.parse import unquote, urlsplit

from benchmarks.loopback import listing, write_settings
from pricedawn.demo.server import serve
from pricedawn.demo.storefront import ShopAnswer

Outcome = tuple[int, int, float]  # pages, those with a stored product, CPU-seconds


def with_pricedawn(folder: Path, origins: list[str]) -> Outcome:
    from pricedawn.jobs.admin.status import site_statuses
    from pricedawn.local.night import LocalNight
    from pricedawn.local.workspace import open_workspace
    from pricedawn.store.tables.offers import OFFERS

    write_settings(folder, origins)
    began, context = time.process_time(), open_workspace(folder)
    with closing(context.store):
        LocalNight(context).run()
        seconds, sites = time.process_time() - began, site_statuses(context)
        stored = {(offer.site, offer.page) for offer in context.store.scan(OFFERS)}
    return sum(site.read + sum(site.failures.values()) for site in sites), len(stored), seconds


def with_scrapy(folder: Path, origins: list[str]) -> Outcome:
    from benchmarks.scrapy_peer import crawl

    return crawl(folder, origins)


def measure(crawler: Callable[[Path, list[str]], Outcome], origins: list[str]) -> Outcome:
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(crawler, Path(folder), origins).result()


def shop_of(pages: list[tuple[str, ShopAnswer]]) -> Callable[[str, str], ShopAnswer]:
    answers, paths = {unquote(path): answer for path, answer in pages}, [path for path, _ in pages]
    return lambda origin, path: answers.get(unquote(path)) or listing(origin, path, paths)


def pages_in(folder: Path) -> Iterator[tuple[str, ShopAnswer]]:
    """Each under its real path, where truth.json gives it: an address often says which product a page is about."""
    truth = json.loads(file.read_text("utf-8")) if (file := folder / "truth.json").exists() else {}
    for page in sorted(folder.glob("*.html.gz")):
        name = page.name.removesuffix(".html.gz")
        url = urlsplit(truth.get(name, {}).get("url", f"/p/{name}"))
        yield url.path + f"?{url.query}" * bool(url.query), ShopAnswer(gzip.decompress(page.read_bytes()), "text/html")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--hosts", type=int, default=6)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    pages = [page for folder in options.folders for page in pages_in(folder)]
    if not pages:
        parser.error("these folders hold no *.html.gz")
    print(f"{len(pages)} pages of {sum(len(page.body) for _, page in pages) // len(pages) // 1000} kB on average")
    rates: dict[str, list[float]] = {"pricedawn": [], "Scrapy with extruct": []}
    with ExitStack() as stack:
        starts = (host * len(pages) // options.hosts for host in range(options.hosts))
        origins = [stack.enter_context(serve(shop_of(pages[start:] + pages[:start]))) for start in starts]
        for _ in range(options.rounds):
            for name, crawler in zip(rates, (with_pricedawn, with_scrapy), strict=True):
                count, stored, seconds = measure(crawler, origins)
                rates[name].append(count / seconds)
                print(f"{name}: {count} pages, {stored} stored, {count / seconds:.0f} pages per CPU-second")
    ours, theirs = map(median, rates.values())
    print(f"pricedawn {ours:.0f}, Scrapy with extruct {theirs:.0f}: {ours / theirs:.2f} times")


if __name__ == "__main__":
    main()

"""Pages per CPU-second of the whole `pricedawn crawl` command, beside a Scrapy spider with extruct.

Usage: python -m benchmarks.speed FOLDER... [--hosts N] [--rounds N]

Each FOLDER holds real product pages as *.html.gz, and is measured by itself. This process serves the pages gzipped on
loopback, as several hosts. Each crawler is a command, and the CPU time of all its processes counts, from start-up to
exit. After a short run that fills Python's cache of compiled modules, rounds alternate, and the median counts.
Every read is a first read. Each host starts at another page, so that no cache holds a page when it comes round again.
"""

import argparse
import gzip
import json
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from urllib.parse import unquote, urlsplit

from benchmarks.command_cost import cpu_seconds, crawl_command
from benchmarks.loopback import listing, write_settings
from pricedawn.demo.server import serve
from pricedawn.demo.storefront import ShopAnswer
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.local.workspace import open_workspace
from pricedawn.store.tables.offers import OFFERS

_GZIP_LEVEL = 6  # zlib's default
_PAGES_TO_WARM_UP = 10

ServedPage = tuple[str, ShopAnswer]  # with its path


@dataclass(frozen=True, kw_only=True)
class Outcome:
    pages: int
    pages_with_product: int
    cpu_seconds: float


def with_pricedawn(folder: Path, origins: list[str]) -> Outcome:
    write_settings(folder, origins)
    seconds = cpu_seconds(crawl_command(folder))
    context = open_workspace(folder)
    with closing(context.store):
        pages = sum(site.read + sum(site.failures.values()) for site in site_statuses(context))
        stored = {(offer.site, offer.page) for offer in context.store.scan(OFFERS)}
    return Outcome(pages=pages, pages_with_product=len(stored), cpu_seconds=seconds)


def with_scrapy(folder: Path, origins: list[str]) -> Outcome:
    path = folder / "pages.db"
    seconds = cpu_seconds([sys.executable, "-m", "benchmarks.scrapy_peer", str(path), *origins])
    with closing(sqlite3.connect(path)) as database:
        pages, stored = database.execute("SELECT count(*), count(product) FROM pages").fetchone()
    return Outcome(pages=pages, pages_with_product=stored, cpu_seconds=seconds)


CRAWLERS = {"pricedawn": with_pricedawn, "Scrapy with extruct": with_scrapy}


def pages_in(folder: Path) -> Iterator[ServedPage]:
    """Give each page its real path, where that is known and free: it often says which product a page is about."""
    facts = {}
    for file in (folder / "truth.json", folder / "index.json"):
        if file.exists():
            facts |= json.loads(file.read_text("utf-8"))
    taken = {"", "/"}
    for page in sorted(folder.glob("*.html.gz")):
        name = page.name.removesuffix(".html.gz")
        url = urlsplit(facts.get(name, {}).get("url", ""))
        path = f"{url.path}?{url.query}" if url.query else url.path
        if path in taken:
            path = f"/p/{name}"
        taken.add(path)
        body = gzip.compress(gzip.decompress(page.read_bytes()), _GZIP_LEVEL)
        yield path, ShopAnswer(body, "text/html", headers={"Content-Encoding": "gzip"})


def shop_of(pages: list[ServedPage]) -> Callable[[str, str], ShopAnswer]:
    answers = {unquote(path): answer for path, answer in pages}
    paths = [path for path, _ in pages]
    return lambda origin, path: answers.get(unquote(path)) or listing(origin, path, paths)


@contextmanager
def shops_of(pages: list[ServedPage], hosts: int) -> Iterator[list[str]]:
    """Serve the pages at that many hosts, and give their origins."""
    with ExitStack() as stack:
        starts = (host * len(pages) // hosts for host in range(hosts))
        yield [stack.enter_context(serve(shop_of(pages[start:] + pages[:start]))) for start in starts]


def one_round(origins: list[str]) -> Iterator[tuple[str, Outcome]]:
    for name, crawler in CRAWLERS.items():
        with tempfile.TemporaryDirectory() as folder:
            yield name, crawler(Path(folder), origins)


def compare(pages: list[ServedPage], hosts: int, rounds: int) -> None:
    """Print each run, and how the medians compare. Both are credited with the pages that were served, and no more."""
    with shops_of(pages[:_PAGES_TO_WARM_UP], hosts=1) as origins:
        list(one_round(origins))
    seconds: dict[str, list[float]] = {name: [] for name in CRAWLERS}
    with shops_of(pages, hosts) as origins:
        for _ in range(rounds):
            for name, outcome in one_round(origins):
                seconds[name].append(outcome.cpu_seconds)
                counts = f"{outcome.pages} pages, {outcome.pages_with_product} with a product"
                print(f"  {name}: {counts}, {outcome.cpu_seconds:.2f} CPU-seconds")
    ours, theirs = (len(pages) * hosts / median(runs) for runs in seconds.values())
    print(f"  Pages per CPU-second: pricedawn {ours:.0f}, Scrapy with extruct {theirs:.0f}: {ours / theirs:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--hosts", type=int, default=6)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for folder in options.folders:
        pages = list(pages_in(folder))
        if not pages:
            parser.error(f"{folder} holds no *.html.gz")
        size = sum(len(gzip.decompress(page.body)) for _, page in pages) // len(pages)
        print(f"{folder}: {len(pages)} pages of {size // 1000} kB on average, at each of {options.hosts} hosts")
        compare(pages, options.hosts, options.rounds)


if __name__ == "__main__":
    main()

"""Time and peak memory of `pricedawn crawl` on a first night, for some work and for ten times as much.

Usage: python -m benchmarks.scale [--hosts 200] [--urls 1000000] [--minutes N]

The pages are small and invented, so this measures the frontier and the store, not the parser. Memory is the sum of
the resident sizes of all of the command's processes, sampled once a second. It fails unless every URL gave its offer.
With --minutes there is one crawl, stopped after that long: enough to plan every URL and see the peak.
"""

import argparse
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.command_cost import cpu_seconds, crawl_command
from benchmarks.loopback import listing, serve_many, write_settings
from pricedawn.demo.storefront import ShopAnswer
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.local.workspace import open_workspace
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.machine import CREW

_PAGE = (
    '<html><head><script type="application/ld+json">{{"@type":"Product","name":"Item {0}","sku":"S{0}",'
    '"offers":{{"price":"19.90","priceCurrency":"USD"}}}}</script></head><body><h1>Item {0}</h1></body></html>'
)
_MINUTES_A_DAY = 1440


@dataclass
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0
    peak_bytes: int = 0

    def watch(self, crawl: subprocess.Popen[bytes]) -> None:
        """Follow the command to its end."""
        began = time.monotonic()
        while crawl.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(crawl.pid)
                family = [parent, *parent.children(recursive=True)]
                self.peak_bytes = max(self.peak_bytes, sum(each.memory_info().rss for each in family))
            time.sleep(1)
        self.seconds = time.monotonic() - began


def first_night(hosts: int, urls: int, minutes: int | None = None) -> Cost:
    pages_a_host = urls // hosts

    def shop(origin: str, path: str) -> ShopAnswer:
        if path.startswith("/p/"):
            return ShopAnswer(_PAGE.format(path.rpartition("-")[2]).encode())
        paths = (f"/p/a-product-with-a-name-of-the-usual-length-{number}" for number in range(pages_a_host))
        return listing(origin, path, paths)

    cost = Cost()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        write_settings(folder, stack.enter_context(serve_many(shop, hosts)), minutes=minutes or _MINUTES_A_DAY)
        cost.cpu_seconds = cpu_seconds(crawl_command(folder), cost.watch)
        context = open_workspace(folder)
        with closing(context.store):
            sites = site_statuses(context)
            crew = context.store.get(CREW, CONTROL, "crew")
        disk_bytes = sum(file.stat().st_size for file in folder.rglob("*"))
    planned = sum(site.due for site in sites)
    offers = sum(site.offers for site in sites)
    print(
        f"{planned:,} URLs planned, {offers:,} offers, {cost.seconds:.0f} s, {cost.cpu_seconds:.0f} CPU-s, "
        f"peak {cost.peak_bytes / 1e6:.0f} MB, {disk_bytes / 1e6:.0f} MB on disk",
        flush=True,
    )
    for shortage in crew.shed_for if crew else ():
        print(f"The crawl took fewer hosts at a time ({shortage}). That lowers the peak and lengthens the time.")
    if not minutes and offers != pages_a_host * hosts:
        raise SystemExit(f"The shops have {pages_a_host * hosts:,} offers.")
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--hosts", type=int, default=200)
    parser.add_argument("--urls", type=int, default=1_000_000)
    parser.add_argument("--minutes", type=int)
    options = parser.parse_args()
    if options.minutes:
        first_night(options.hosts, options.urls, options.minutes)
        return
    small = first_night(options.hosts, options.urls // 10)
    large = first_night(options.hosts, options.urls)
    time_ratio = large.seconds / small.seconds
    cpu_ratio = large.cpu_seconds / small.cpu_seconds
    print(f"ten times the work: {time_ratio:.1f} times the time, {cpu_ratio:.1f} times the CPU")


if __name__ == "__main__":
    main()

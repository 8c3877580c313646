"""Time and peak memory of `pricedawn crawl` on a first night, for some work and for ten times as much.

Usage: python -m benchmarks.scale [--hosts 200] [--urls 1000000] [--minutes N]

The pages are small and invented, so this measures the frontier and the store, not the parser. Memory is the sum of
the resident sizes of all of the command's processes, sampled twice a second. With --minutes there is one
crawl, stopped after that long: enough to plan every URL and see the peak, on a machine with no time for the rest.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil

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


def first_night(hosts: int, urls: int, minutes: int = 1440) -> tuple[float, float]:
    def shop(origin: str, path: str) -> ShopAnswer:
        if path.startswith("/p/"):
            return ShopAnswer(_PAGE.format(path.rpartition("-")[2]).encode())
        return listing(
            origin, path, (f"/p/a-product-with-a-name-of-the-usual-length-{n}" for n in range(urls // hosts))
        )

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        write_settings(folder, stack.enter_context(serve_many(shop, hosts)), minutes=minutes)
        command = [sys.executable, "-m", "pricedawn", "-C", str(folder)]
        began, peak, cpu = time.monotonic(), 0, {}
        with psutil.Popen([*command, "crawl"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as crawl:
            while crawl.poll() is None:
                with suppress(psutil.Error):
                    family = [crawl, *crawl.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
                    cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
                time.sleep(0.5)
        seconds = time.monotonic() - began
        if crawl.returncode:
            raise SystemExit(f"The crawl ended with exit code {crawl.returncode}.")
        context = open_workspace(folder)
        with closing(context.store):
            sites, crew = site_statuses(context), context.store.get(CREW, CONTROL, "crew")
    planned, offers = sum(site.due for site in sites), sum(site.offers for site in sites)
    shares = " + ".join(f"{each:.0f}" for each in cpu.values() if each >= 1)
    print(f"{planned:,} URLs planned, {offers:,} offers, {seconds:.0f} s, {shares} CPU-s, peak {peak / 1e6:.0f} MB")
    for shortage in crew.shed_for if crew else ():
        print(f"{shortage.story} That lowers the peak and lengthens the time.")
    return seconds, sum(cpu.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--hosts", type=int, default=200)
    parser.add_argument("--urls", type=int, default=1_000_000)
    parser.add_argument("--minutes", type=int)
    options = parser.parse_args()
    if options.minutes:
        first_night(options.hosts, options.urls, options.minutes)
    else:
        small, large = (first_night(options.hosts, urls) for urls in (options.urls // 10, options.urls))
        print(f"ten times the work: {large[0] / small[0]:.1f} times the time, {large[1] / small[1]:.1f} times the CPU")

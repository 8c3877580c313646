"""What a million pages cost on AWS, from the calls that the real dispatcher and fetcher make to an emulator.

Usage: python -m benchmarks.aws_cost [--hosts N] [--pages N]

Lambda seconds are counted on a clock that each thread advances for itself, so that neither the emulator's slowness nor
this machine's is in them: a request takes 0.2 s and is followed by the delay of 2 s, and a call to AWS takes 10 ms.
What a site costs on a night with nothing due is shown apart, and taken out of the other rows.
"""

import argparse
import io
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing, redirect_stdout
from datetime import timedelta
from unittest.mock import patch

from pricedawn.aws.cost import SHARD_SECONDS
from pricedawn.aws.prices import Usage
from pricedawn.demo.shopify_front import ShopifyFront
from pricedawn.jobs.sites import load_sites
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS
from tests.support.builders import gtin, settings_text
from tests.support.clock import START
from tests.support.cloud.memory_table import MemoryTable
from tests.support.cloud.meter import Meter
from tests.support.cloud.stage import open_stage
from tests.support.platforms import run_on
from tests.support.shop import Shop, product_page

_SECONDS_A_TURN, _CALL_SECONDS = 2.2, 0.01
_UNITS = ("requests", "seconds", "writes", "reads")
_SIZES = (512, 256)  # MiB
_SLUG = "perfume-mujer-bruma-de-medianoche-eau-de-parfum-100-ml"


class ThreadClock:
    """Threads sleep side by side, and a function lasts as long as the slowest of them."""

    def __init__(self):
        self._start, self._slept = START, Counter()

    def now(self):
        return self._start + timedelta(seconds=self._slept[threading.current_thread()])

    def sleep(self, seconds):
        self._slept[threading.current_thread()] += seconds

    def lap(self) -> float:
        seconds = max(self._slept.values(), default=0)
        self._start, self._slept = self._start + timedelta(seconds=seconds), Counter()
        return seconds


class Nights:
    def __init__(self, stage, shops):
        self.stage, self.shops, self.meter = stage, shops, Meter()
        stage.table = MemoryTable()
        stage.before_call, stage.after_call = lambda _: stage.clock.sleep(_CALL_SECONDS), self.meter
        sites = "\n".join(f'shop{number} = "{shop.url}"' for number, shop in enumerate(shops))
        stage.bucket.write("pricedawn.toml", settings_text(sites, crawl=f"delay = {_SECONDS_A_TURN}").encode())
        stage.bucket.write("catalog.csv", b"sku,title,price\nA,Bruma,10000\n")

    def run(self) -> Counter[str]:
        """The fetchers' units, with the seconds that they ran and the requests that they made."""
        stage, seconds, messages = self.stage, 0.0, 0
        before, asked = self.meter.units.copy(), self._requests()
        stage.clock.sleep(24 * 3600)
        with redirect_stdout(io.StringIO()):
            while stage.dispatch()["ShardsInFlight"]:
                for body in stage.take("crawl"):
                    stage.clock.lap()
                    if not stage.deliver("crawl", body):
                        raise RuntimeError(stage.overview().problems)
                    seconds, messages = seconds + stage.clock.lap(), messages + 1
        stage.calls.clear()
        used = {name: count for (function, name), count in (self.meter.units - before).items() if function == "fetcher"}
        return Counter(used, seconds=seconds, requests=self._requests() - asked, messages=messages)

    def watch_every_page(self):
        for site in load_sites(self.stage.context):
            found = {"kind": MatchKind.IDENTICAL, "method": MatchMethod.GTIN, "score": 1.0}
            offers = self.stage.store.query(OFFERS, site.key)
            self.stage.store.put(
                MATCHES, [Match(sku="A", site=it.site, offer_id=it.external_id, **found) for it in offers]
            )

    def _requests(self):
        return sum(len(shop.visits) for shop in self.shops)


def publish(shop, pages, price="10000"):
    shop.publish({f"/p/{_SLUG}-{n}": product_page(f"S{n}", price, f"{_SLUG} {n}", gtin(n)) for n in range(pages)})


def on_shops(hosts: int, measure: Callable[[Nights], dict]) -> dict:
    with ExitStack() as stack:
        # Answers are timed by the real clock, so a busy machine would pass for a slow shop and lengthen the delay.
        stack.enter_context(patch("pricedawn.fetch.pace.RESPONSE_TIME_MULTIPLE", 0))
        shops = [stack.enter_context(closing(Shop())) for _ in range(hosts)]
        return measure(Nights(stack.enter_context(open_stage(ThreadClock())), shops))


def page_nights(nights: Nights, pages: int) -> dict[str, Counter[str]]:
    for shop in nights.shops:
        publish(shop, pages)
    found = {"first night": nights.run(), "nothing due": nights.run()}
    nights.watch_every_page()
    for shop in nights.shops:
        publish(shop, pages, price="9000")
    found["re-read, sent in full"] = nights.run()
    return found | {"re-read, answered 304": nights.run()}


def list_nights(nights: Nights, products: int) -> dict[str, Counter[str]]:
    run_on(nights.shops[0], ShopifyFront, products)
    found = {"Shopify list, first night": nights.run(), "Shopify list, later": nights.run()}
    offers = sum(1 for _ in nights.stage.store.scan(OFFERS))
    return {name: used + Counter(items=offers) for name, used in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=15)
    parser.add_argument("--pages", type=int, default=30, help="for each host")
    asked = parser.parse_args()
    rows = on_shops(asked.hosts, lambda nights: page_nights(nights, asked.pages))
    idle = rows.pop("nothing due")
    print("a site's night with nothing due:", *(f"{idle[unit] / asked.hosts:.1f} {unit}" for unit in _UNITS))
    for name, used in rows.items():
        _print_row(name, used - idle, asked.hosts * asked.pages)
    for name, used in on_shops(1, lambda nights: list_nights(nights, 100)).items():
        used["seconds"] /= asked.hosts  # one shop stands for each of those in a fetcher
        _print_row(name, used, used["items"])


def _print_row(name: str, used: Counter[str], items: int) -> None:
    million = {unit: used[unit] * 1e6 / items for unit in _UNITS}
    seconds = million["seconds"]
    fixed = {"writes": million["writes"], "reads": million["reads"], "messages": seconds / SHARD_SECONDS}
    dollars = (f"${Usage(gb_seconds=seconds * mib / 1024, **fixed).dollars:.2f} at {mib} MiB" for mib in _SIZES)
    each = (f"{used[unit] / items:.3f} {unit}" for unit in _UNITS)
    print(f"{name}, for each of {items}: {', '.join(each)}. A million: {', '.join(dollars)}", flush=True)


if __name__ == "__main__":
    main()

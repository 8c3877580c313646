"""What a million pages cost on AWS, from the calls that the real dispatcher and fetcher make to moto.

Usage: python -m benchmarks.aws_cost [--hosts N] [--pages N]

Shops on loopback take 0.2 s to answer on the re-read night, which runs in real time at a delay of 2 s, so that its
Lambda seconds are counted. The other nights run without delays, and are charged that night's seconds a request.
What a site costs on a night with nothing due is shown apart, and taken out of the other rows.
"""

import argparse
import io
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing, redirect_stdout
from datetime import timedelta

from pricedawn.aws.prices import Usage
from pricedawn.demo.shopify_front import ShopifyFront
from pricedawn.jobs.context import SystemClock
from pricedawn.jobs.sites import load_sites
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS
from tests.support.builders import gtin, settings_text
from tests.support.clock import START
from tests.support.cloud.meter import Meter
from tests.support.cloud.stage import open_stage
from tests.support.platforms import run_on
from tests.support.shop import Shop, product_page

_ANSWER_SECONDS, _DELAY = 0.2, 2
_SIZES = (512, 256)  # MiB
_SLUG = "perfume-mujer-bruma-de-medianoche-eau-de-parfum-100-ml"


class NightClock(SystemClock):
    """Real time, from an hour after a crawl window has opened."""

    def __init__(self):
        self.ahead = START - super().now()

    def now(self):
        return super().now() + self.ahead


class Nights:
    def __init__(self, stage, shops):
        self.stage, self.shops, self.meter = stage, shops, Meter()
        stage.after_call = self.meter
        stage.bucket.write("catalog.csv", b"sku,title,price\nA,Bruma,10000\n")

    def run(self, delay=0) -> Counter[str]:
        """The fetchers' units, with the seconds that they ran and the requests that they made."""
        stage, seconds = self.stage, 0.0
        sites = "\n".join(f'shop{number} = "{shop.url}"' for number, shop in enumerate(self.shops))
        stage.bucket.write("pricedawn.toml", settings_text(sites, crawl=f"delay = {delay}").encode())
        stage.clock.ahead += timedelta(days=1)
        before, asked, messages = self.meter.units.copy(), self._requests(), 0
        with redirect_stdout(io.StringIO()):
            while stage.dispatch()["ShardsInFlight"]:
                for body in stage.take("crawl"):
                    began = time.monotonic()
                    if not stage.deliver("crawl", body):
                        raise RuntimeError(stage.overview().problems)
                    seconds, messages = seconds + time.monotonic() - began, messages + 1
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


def slow_down(shop):
    for path in shop.replies:
        shop.replies[path] = lambda _, reply=shop.replies[path]: time.sleep(_ANSWER_SECONDS) or reply


def on_shops(hosts: int, measure: Callable[[Nights], dict]) -> dict:
    with ExitStack() as stack:
        shops = [stack.enter_context(closing(Shop())) for _ in range(hosts)]
        return measure(Nights(stack.enter_context(open_stage(NightClock())), shops))


def page_nights(nights: Nights, pages: int) -> dict[str, Counter[str]]:
    for shop in nights.shops:
        publish(shop, pages)
    found = {"first night": nights.run(), "nothing due": nights.run()}
    nights.watch_every_page()
    for shop in nights.shops:
        publish(shop, pages, price="9000")
    found["re-read, changed"] = nights.run()
    for shop in nights.shops:
        slow_down(shop)
    return found | {"re-read, unchanged": nights.run(_DELAY)}


def list_nights(nights: Nights, products: int) -> dict[str, Counter[str]]:
    run_on(nights.shops[0], ShopifyFront, products)
    found = {"Shopify list, first night": nights.run(), "Shopify list, later": nights.run()}
    offers = sum(1 for _ in nights.stage.store.scan(OFFERS))
    return {name: used + Counter(items=offers) for name, used in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=15)
    parser.add_argument("--pages", type=int, default=40, help="for each host")
    asked = parser.parse_args()
    rows = on_shops(asked.hosts, lambda nights: page_nights(nights, asked.pages))
    timed, idle = rows["re-read, unchanged"], rows.pop("nothing due")
    seconds = timed["seconds"] / timed["requests"]
    print(f"Lambda seconds a request, with {asked.hosts} hosts a fetcher: {seconds:.4f}")
    print(
        "A site's night with nothing due:", {name: round(idle[name] / asked.hosts, 1) for name in ("writes", "reads")}
    )
    rows = {name: used - idle + Counter(items=asked.hosts * asked.pages) for name, used in rows.items()}
    for name, used in (rows | on_shops(1, lambda nights: list_nights(nights, 150))).items():
        each = {unit: used[unit] / used["items"] for unit in ("requests", "writes", "reads")}
        running = 1e6 * each["requests"] * seconds
        million = {"writes": 1e6 * each["writes"], "reads": 1e6 * each["reads"], "messages": running / 780}
        dollars = (f"${Usage(gb_seconds=running * mib / 1024, **million).dollars:.2f} at {mib} MiB" for mib in _SIZES)
        print(f"{name}: {', '.join(f'{count:.2f} {unit}' for unit, count in each.items())}; a million: ", end="")
        print(", ".join(dollars))


if __name__ == "__main__":
    main()

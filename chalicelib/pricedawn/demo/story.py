"""Two weeks in the life of an invented merchant."""

import csv
import io
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from pricedawn.demo.jumpseller_front import JumpsellerFront
from pricedawn.demo.market import FREE_SHIPPING_FROM, SHOPS, Good, Shop, Tag, our_goods
from pricedawn.demo.platform_front import PlatformFront
from pricedawn.demo.server import serve
from pricedawn.demo.shopify_front import ShopifyFront
from pricedawn.demo.storefront import Storefront
from pricedawn.demo.suppliers import PRICE_LIST, TRENDS, WHOLESALER, price_list, usual_purchase
from pricedawn.demo.wares import wares_of
from pricedawn.demo.woocommerce_front import WooCommerceFront
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context, SystemClock
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.morning.report import make_report
from pricedawn.jobs.offers.price_lists import read_price_lists
from pricedawn.language.errors import UserError
from pricedawn.local.night import LocalNight
from pricedawn.settings.parse import SETTINGS_FILE

NIGHTS = 14
FRONTS: dict[str, type[PlatformFront]] = {
    "shopify": ShopifyFront,
    "woocommerce": WooCommerceFront,
    "jumpseller": JumpsellerFront,
}
_WATCHED_CATEGORY = "Cabello"
_CUTS_AT_NOON = "lila"
_CATALOG = "catalog.csv"
_MARK = "# Written by `pricedawn demo`, which replaces this whole folder each time it runs."
_SETTINGS = """{mark}
[shop]
name = "Aurora"
catalog = "catalog.csv"
currency = "CLP"
timezone = "America/Santiago"
language = "{language}"
vat = 0.19
shipping = 2490
free_shipping_from = {free_shipping_from}

[bot]
name = "AuroraBot"
info_url = "https://aurora.example/bot"

[crawl]
delay = 0                       # only because these shops are on this machine
max_minutes = 4
allow_private_addresses = true

[pricing]
min_margin = 0.18
with_shipping = true

[rates]
USD = 950

[opportunities]
fee_share = 0.03                # what the card processor keeps

[watch.hair]
category = "{watched_category}"
every_hours = 3
to = ["cabello@aurora.example"]

[sites]
{sites}

[sites.andes]
url = "{wholesaler}"
role = "supplier"
prices_include_vat = false
schedule = "weekly"

[sites.pacifico]
price_list = "{price_list}"
currency = "USD"
prices_include_vat = false
freight_share = 0.05
duty_share = 0.06
"""


class DemoClock(SystemClock):
    """The real clock, some whole days ago."""

    def __init__(self) -> None:
        self.nights_ago = 0
        self.is_past_noon = False  # in the story; it moves no time

    def now(self) -> datetime:
        return super().now() - timedelta(days=self.nights_ago)


@dataclass(frozen=True, kw_only=True)
class _ShopThatCutsAtNoon(Shop):
    clock: DemoClock

    def tag(self, good: Good, nights_ago: int) -> Tag:
        tag = super().tag(good, nights_ago)
        if self.clock.is_past_noon and good.category == _WATCHED_CATEGORY:
            return replace(tag, price=tag.price - int(round(tag.price / 10, -2)), was_price=tag.was_price or tag.price)
        return tag


@contextmanager
def open_market(clock: DemoClock) -> Iterator[dict[str, str]]:
    """Serve the shops, and give each one's address by its name in the settings."""
    with ExitStack() as stack:
        yield {shop.key: stack.enter_context(serve(_front(shop, clock).answer)) for shop in (*SHOPS, WHOLESALER)}


def set_up(folder: Path, addresses: Mapping[str, str], language: str = "en") -> None:
    settings = folder / SETTINGS_FILE
    if folder.exists() and any(folder.iterdir()):
        if not (settings.is_file() and settings.read_bytes().startswith(_MARK.encode())):
            raise UserError(f"{folder}: this folder is not the demo's own. Move it, or run the demo elsewhere with -C.")
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    sites = "\n".join(_site_line(shop, addresses[shop.key]) for shop in SHOPS if shop.key in addresses)
    suppliers = {"wholesaler": addresses[WHOLESALER.key], "price_list": PRICE_LIST}
    text = _SETTINGS.format(
        watched_category=_WATCHED_CATEGORY,
        mark=_MARK,
        language=language,
        sites=sites,
        free_shipping_from=FREE_SHIPPING_FROM,
        **suppliers,
    )
    settings.write_text(text, encoding="utf-8")
    (folder / _CATALOG).write_text(_catalog(nights_ago=0), encoding="utf-8")
    (folder / PRICE_LIST).write_bytes(price_list(nights_ago=0))
    (folder / "trends").mkdir()
    (folder / "trends" / "relatedQueries.csv").write_text(TRENDS, encoding="utf-8")


def live_the_past(context: Context, clock: DemoClock) -> None:
    """Run every night but tonight, each with its report, which adds the day to the history."""
    for clock.nights_ago in range(NIGHTS - 1, 0, -1):
        context.files.write(PRICE_LIST, price_list(clock.nights_ago))
        context.files.write(_CATALOG, _catalog(clock.nights_ago).encode())
        read_price_lists(context)
        LocalNight(context).run()
        catalog = load_catalog(context)
        match_all(context, catalog.products)
        make_report(context, catalog)
    clock.nights_ago = 0
    context.files.write(_CATALOG, _catalog(nights_ago=0).encode())
    context.files.write(PRICE_LIST, price_list(nights_ago=0))


def _site_line(shop: Shop, address: str) -> str:
    if shop.shipping is None:
        return f'{shop.key} = "{address}"'
    shipping = f"shipping = {shop.shipping}, free_shipping_from = {FREE_SHIPPING_FROM}"
    return f'{shop.key} = {{ url = "{address}", {shipping} }}'


def _front(shop: Shop, clock: DemoClock) -> Storefront | PlatformFront:
    if shop.key == _CUTS_AT_NOON:
        shop = _ShopThatCutsAtNoon(**asdict(shop), clock=clock)
    if shop.platform:
        return FRONTS[shop.platform](shop, lambda: wares_of(shop, clock.nights_ago))
    return Storefront(shop, lambda: clock.nights_ago)


def _catalog(nights_ago: int) -> str:
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(
        (
            "sku",
            "title",
            "brand",
            "category",
            "gtin",
            "price",
            "cost",
            "stock",
            "units_sold",
            "supplier",
            "usual_quantity",
        )
    )
    for good in our_goods():
        luck = Random(f"sales of {good.number}")
        stock, sold = luck.randrange(4, 90), luck.randrange(2, 60)
        price = good.our_price(nights_ago)
        sold = round(sold * (good.price / price) ** 2)  # it sold less while it was dearer
        writer.writerow(
            (
                f"AU-{good.number:03}",
                good.title,
                good.brand,
                good.category,
                good.gtin,
                price,
                good.cost,
                stock,
                sold,
                *usual_purchase(good),
            )
        )
    return file.getvalue()

from dataclasses import dataclass

import pytest

from pricedawn.aws import fetcher
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.sites import find_site
from pricedawn.store.tables.offers import OFFERS
from tests.support.builders import gtin, settings_text
from tests.support.cloud.stage import open_stage
from tests.support.history import all_points
from tests.support.shop import Shop, product_page

REPORT = '[report]\nto = "prices@aurora.example"\n'


@dataclass
class Town:
    """Our catalogue in the bucket, and rivals that sell the same for 10,000."""

    stage: object
    cleanup: object

    def __post_init__(self):
        self.shops = []
        self.stage.bucket.write("catalog.csv", catalog_text().encode())

    def open_shops(self, count=1, pages=3, **settings):
        for _ in range(count):
            self.shops.append(shop := Shop(self.stage.clock))
            self.cleanup.callback(shop.close)
            shop.publish({f"/p/{n}": product_page(f"S{n}", gtin=gtin(n)) for n in range(pages)})
        self.configure(**settings)
        return self.shops[0]

    def settings(self, more="", sites="", **options):
        lines = "\n".join(f'shop{number} = "{shop.url}"' for number, shop in enumerate(self.shops))
        return settings_text(f"{lines}\n{sites}", more=REPORT + more, **options)

    def configure(self, **settings):
        self.stage.bucket.write("pricedawn.toml", self.settings(**settings).encode())

    def on_page(self, number, action):
        """Do something while the first shop answers its nth request for a product."""
        shop = self.shops[0]

        def answer(reply):
            if len(shop.paths("/p/")) == number:
                with self.stage.as_operator():
                    action()
            return reply

        for path in [path for path in shop.replies if path.startswith("/p/")]:
            shop.replies[path] = lambda _, reply=shop.replies[path]: answer(reply)

    def go_to(self, hour, minute=0, days=0):
        now = self.stage.clock.now()
        self.stage.clock.advance(days=days, seconds=(now.replace(hour=hour, minute=minute) - now).total_seconds())

    def night_and_morning(self):
        self.stage.settle()
        self.go_to(7, 30)
        return self.stage.settle()

    def offers(self, site="shop0"):
        return list(self.stage.store.query(OFFERS, find_site(self.stage.context, site).key))

    def price_points(self):
        return all_points(self.stage.store)

    def states(self):
        return [status.state for status in site_statuses(self.stage.context)]

    def last_email(self):
        return " ".join(self.stage.mail[-1].get_body(["plain"]).get_content().split())


def catalog_text(prices=(9000, 10000, 12000)):
    rows = (f"A{n},Producto S{n},{gtin(n)},{price}\n" for n, price in enumerate(prices))
    return "sku,title,gtin,price\n" + "".join(rows)


@pytest.fixture
def stage(clock, monkeypatch):
    monkeypatch.setattr(fetcher, "TICK_SECONDS", 0.02)
    with open_stage(clock) as opened:
        yield opened


@pytest.fixture
def town(stage, cleanup):
    return Town(stage, cleanup)


@pytest.fixture
def command(stage, tmp_path, monkeypatch):
    """`pricedawn --stage test` in this process, on the stage's clock. Gives all that it printed."""
    from typer.testing import CliRunner

    from pricedawn.cli.app import app
    from pricedawn.jobs.context import SystemClock

    monkeypatch.setattr(SystemClock, "now", lambda _: stage.clock.now())

    def run(*arguments, on_stage=True):
        where = ["-C", str(tmp_path), *(["--stage", "test"] if on_stage else [])]
        return CliRunner().invoke(app, [*where, *arguments], catch_exceptions=False).output

    return run

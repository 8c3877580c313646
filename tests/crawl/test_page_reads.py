"""A nightly page's reading is kept in its offer, and counts just as if its own row had been written."""

from dataclasses import replace
from datetime import timedelta

import pytest

from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.model.product import Product
from pricedawn.store.tables.offers import ALIASES
from pricedawn.store.tables.pages import PAGES
from tests.support.builders import gtin
from tests.support.shop import product_page


@pytest.fixture
def watched(market, shop):
    shop.publish({"/p/0": product_page("S0", "5000", gtin=gtin(7))})
    market.crawl()
    match_all(market.context, [Product(sku="A", title="Nuestro", gtin=gtin(7))])


def night_at(market, shop, price, days=1):
    """Give the statuses of that night's answers for the page."""
    shop.replies["/p/0"] = product_page("S0", price, gtin=gtin(7))
    market.next_night(days)
    return [visit.status for visit in shop.visits if visit.path == "/p/0"]


def test_a_nightly_page_costs_no_write_of_its_row_and_no_alias(watched, market, shop, monkeypatch):
    store = market.context.store
    rows = [row for row in store.query(PAGES, market.key()) if row.offer_ids]
    tables = []

    def noting(table, *rest, get_many=store.get_many):
        tables.append(table)
        return get_many(table, *rest)

    night_at(market, shop, "5000")  # with its search for duplicates
    monkeypatch.setattr(store, "get_many", noting)
    assert [night_at(market, shop, price) for price in ("4000", "4000", "5000")] == [[200], [304], [200]]
    assert market.history(market.offers()[0]) == [5000, 5000, 4000, 4000, 5000]
    assert [row for row in store.query(PAGES, market.key()) if row.offer_ids] == rows
    assert ALIASES not in tables


def test_it_is_not_read_again_that_day_and_the_night_stays_whole(watched, market, shop):
    night_at(market, shop, "4000")
    market.configure(f'lila = {{ url = "{shop.url}", exclude = "/blog" }}')
    market.crawl()
    assert shop.paths("/p/") == ["/p/0"]
    assert market.status().failures == {}


def test_it_is_still_read_in_full_once_a_week(watched, market, shop):
    statuses = [night_at(market, shop, "5000")[0] for _ in range(15)]
    assert [night for night, status in enumerate(statuses, start=1) if status == 200] == [7, 14]


def test_a_row_from_another_store_cannot_confirm_a_later_price_than_it_saw(watched, market, shop):
    store = market.context.store
    night_at(market, shop, "4000", days=2)
    rows = [row for row in store.query(PAGES, market.key()) if row.offer_ids]
    store.put(PAGES, [replace(row, tried_on=row.tried_on + timedelta(days=1)) for row in rows])
    assert night_at(market, shop, "5000") == [200]
    assert market.history(market.offers()[0]) == [5000, 4000, 5000]


def test_a_reading_by_a_clock_that_ran_ahead_hides_no_later_price(watched, market, shop):
    night_at(market, shop, "4000", days=30)
    assert night_at(market, shop, "3000", days=-29) == [200]
    assert night_at(market, shop, "4000") == [200]
    assert market.history(market.offers()[0]) == [5000, 3000, 4000, 4000]

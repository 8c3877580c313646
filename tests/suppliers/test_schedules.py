import pytest

from pricedawn.jobs.history.exports import EXPORTS
from pricedawn.language.errors import UserError
from pricedawn.settings.parse import parse_settings
from tests.support.builders import gtin, settings_text
from tests.support.server import Reply
from tests.support.shop import product_page, products


def visited_on(market, shop, days):
    """The first day, 0, is a Monday."""
    market.crawl()
    nights = [0]
    for day in range(1, days):
        market.next_night()
        nights += [day] if shop.visits else []
    return nights


def table(market, name, *fields):
    market.context.files.write("catalog.csv", f"sku,title,gtin,price\nA,Secador VS-2200,{gtin(9)},10000".encode())
    return [tuple(row[field] for field in fields) for row in EXPORTS[name].records(market.context)]


@pytest.mark.parametrize(("schedule", "nights"), [('"weekly"', [0, 7]), ('["Wednesday", "sat"]', [0, 2, 5, 9])])
def test_a_site_is_read_only_on_its_nights(market, shop, schedule, nights):
    shop.publish(products(1))
    market.configure(f'lila = {{ url = "{shop.url}", schedule = {schedule} }}')
    assert visited_on(market, shop, 11) == nights
    assert (market.status().state, bool(market.status().rests_until)) == ("done", True)


def test_a_weekly_site_that_was_down_is_tried_the_next_night(market, shop):
    shop.replies["/robots.txt"] = Reply(status=500)
    market.configure(f'lila = {{ url = "{shop.url}", schedule = "weekly" }}')
    market.crawl()
    shop.publish(products(1))
    market.next_night()
    assert len(market.offers()) == 1


def test_a_weekly_rivals_price_counts_until_a_day_after_its_next_night(market, shop):
    shop.publish({"/p": product_page("S", "9000", gtin=gtin(9))})
    market.configure(f'lila = {{ url = "{shop.url}", schedule = "weekly" }}')
    market.crawl()
    market.clock.advance(days=7, hours=23)
    assert table(market, "comparison", "verdict") == [("lose",)]
    market.clock.advance(hours=2)
    assert table(market, "comparison", "reason_code") == [("stale",)]


def test_the_pages_behind_an_opportunity_are_read_every_night(market):
    rival, supplier = market.shop(), market.shop()
    for site, price in ((rival, "47600"), (supplier, "23800")):
        site.publish({"/p/bruma": product_page("B", price, "Bruma EDP 50 ml", gtin(1))})
    market.configure(
        f'lila = "{rival.url}"\nandes = {{ url = "{supplier.url}", role = "supplier" }}', shop="vat = 0.19"
    )
    market.crawl()
    market.next_night()
    assert rival.paths("/p/") == supplier.paths("/p/") == []
    for _ in range(3):
        assert table(market, "opportunities", "cost", "margin") == [("20000", 0.5)]
        market.next_night()
        assert rival.paths("/p/") == supplier.paths("/p/") == ["/p/bruma"]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ('url = "https://a.example", schedule = "monthly"', 'write "daily", "weekly" or days'),
        ('url = "https://a.example", duty_share = 0.1', "duty_share is for suppliers"),
        ('url = "https://a.example", price_list = "a.csv"', "not both"),
        ('role = "supplier"', "url is missing"),
        ('price_list = "a.csv"', "add prices_include_vat"),
    ],
)
def test_a_site_that_makes_no_sense_is_refused_with_the_cause(keys, said):
    with pytest.raises(UserError, match=f"sites.a.*{said}"):
        parse_settings(settings_text(f"a = {{ {keys} }}", shop="vat = 0.19").encode())

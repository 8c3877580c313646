import csv
import io
import os
from dataclasses import replace
from decimal import Decimal

from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.sites import find_site
from pricedawn.model.access import Role
from pricedawn.store.tables.offers import OFFERS
from tests.support.builders import gtin, make_offer
from tests.support.market import Market, make_product
from tests.support.web import screen

TRENDS = "Category: All categories\n\nTOP\nserum zafiro,100\n"


def view(market, name, query=""):
    return screen(market.context, Role.READER, f"period?view={name}&{query}")


def download(page):
    return list(csv.DictReader(io.StringIO(page.follow("CSV ↓").response.data.decode("utf-8-sig"))))


def morning(market):
    market.end_night()
    market.report()


def test_the_advice_says_which_day_of_a_rivals_usual_sale_it_is(context, monkeypatch):
    """Two products go on sale for four days on each of five days. The last product's sale began two days ago."""
    starts = {f"P{number}": 1 + number // 2 for number in range(10)} | {"LAST": 8}
    market = Market(context, *(make_product(sku, cost="3000") for sku in starts))
    for night in range(11):
        market.next_day(min(night, 1))
        for sku, start in starts.items():
            on_sale = start <= night < start + 4
            market.see("lila", "8000" if on_sale else "10100", sku=sku, was_price=Decimal(10100) if on_sale else None)
        if night in (0, 9, 10):
            morning(market)
        if night == 9:
            assert "last about" not in screen(context, Role.EDITOR, "todo").text
    sentence = "Sales at lila last about 4 days; this is day 3."
    assert sentence in screen(context, Role.EDITOR, "todo").text
    assert sentence in market.file("report.html").decode()
    habits = view(market, "habits")
    assert "they last about 4 days. Seen to begin: 11; to end: 10." in habits.text
    assert [(row["site"], row["cuts"], row["sales_median_days"]) for row in download(habits)] == [("lila", "11", "4")]

    monkeypatch.setattr("pricedawn.jobs.history.habits.MOST_PRODUCTS", 6)
    sample = view(market, "habits").text
    assert "These counts are of one product in 2." in sample
    assert "lila 6 products" in sample


def test_our_changes_false_discounts_and_recommended_prices_are_shown_and_downloaded(context):
    market = Market(context, replace(make_product(title="<b>Bruma</b>"), rrp=Decimal(10000)))
    for night, (price, was_price) in enumerate([("9500", None), ("9500", None), ("8000", Decimal(12000))]):
        market.next_day(min(night, 1))
        market.see("lila", price, was_price=was_price)
        if night == 1:
            market.reprice("A", "9000")
        morning(market)

    outcomes = view(market, "outcomes")
    assert "<b>Bruma</b>" in outcomes.text
    assert "lila cut to $8,000, 1 day later." in outcomes.text
    (row,) = download(outcomes)
    assert (row["verdict_before"], row["verdict_after"], row["verdict_later"]) == ("lose", "win", "lose")

    discounts = view(market, "discounts")
    assert "“was” $12,000. In the 30 days before it had been $9,500." in discounts.text
    assert [(row["site"], row["finding"]) for row in download(discounts)] == [("lila", "inflated")]

    recommended = view(market, "recommended")
    assert "as low as $8,000, 20% under the recommended $10,000" in recommended.text
    assert [(row["site"], row["days_under"]) for row in download(recommended)] == [("lila", "3"), ("", "2")]
    assert [row["site"] for row in download(view(market, "recommended", "rival=lila"))] == ["lila"]


def test_what_rivals_sell_and_we_dont_is_listed_by_rivals_and_by_demand(market, tmp_path):
    context = market.context
    listed = [
        ("lila", "Sal EDT 100 ml", "Casa Lila", gtin(2)),  # ours, by its barcode
        ("lila", "Bruma EDP 50 ml", "Casa Lila", gtin(3)),  # ours, by its name
        ("lila", "Champú Ortiga 400 ml", "Verdal", gtin(4)),
        ("faro", "Champú Ortiga 400 ml", "Verdal", gtin(4)),
        ("faro", "Sérum Zafiro 30 ml", "Lumen", gtin(5)),
        ("faro", "Esponja vegetal", "Lumen", None),
    ]
    for number, (site, title, brand, barcode) in enumerate(listed):
        fields = {"title": title, "brand": brand, "gtin": barcode, "seen_at": context.clock.now()}
        context.store.put(OFFERS, [make_offer(find_site(context, site).key, f"o{number}", "12000", **fields)])
    context.files.write("trends/relatedQueries.csv", TRENDS.encode())
    os.utime(tmp_path / "trends/relatedQueries.csv", (context.clock.now().timestamp(),) * 2)
    match_all(context, market.catalog.products)
    morning(market)

    page = view(market, "missing")
    assert "rivals list 2 products that are not in our catalogue. 1 more listing has no barcode" in page.text
    assert [(row["brand"], row["rivals"]) for row in download(page)] == [
        ("Verdal", "2"),
        ("Verdal", "2"),
        ("Lumen", "1"),
    ]
    assert download(page.follow("By demand"))[0]["searches"] == "serum zafiro"
    assert {row["brand"] for row in download(view(market, "missing", "rival=lila"))} == {"Verdal"}

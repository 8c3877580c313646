import os
from dataclasses import replace
from datetime import timedelta

import pytest

from pricedawn.jobs.catalog import loading as job
from pricedawn.jobs.catalog.loading import load_catalog, replace_catalog
from pricedawn.jobs.sites import change_site, find_site
from pricedawn.language.errors import UserError
from pricedawn.language.problem import in_words
from pricedawn.model.offer import Doubt, Withdrawal
from pricedawn.store.tables.offers import OFFERS
from tests.support.builders import make_offer
from tests.support.catalogs import listed, prices_of, workbook
from tests.support.clock import START
from tests.support.server import Reply


def pointed_at(context, address):
    shop = context.settings.shop.model_copy(update={"catalog": address})
    return replace(context, settings=context.settings.model_copy(update={"shop": shop}))


@pytest.fixture
def shop(workspace):
    context = workspace()
    context.files.write("catalog.csv", listed(20))
    load_catalog(context)
    return context


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"", "empty"),
        (listed(0), "no usable, published product"),
        (b"<html>", "web page"),
        (listed(3), "fell from 20 to 3"),
        (listed(20, price="#REF!"), "fell from 20 to 0"),
    ],
)
def test_the_last_good_catalogue_stands_in_until_the_file_is_mended(shop, content, cause):
    shop.files.delete("catalog.csv") if content is None else shop.files.write("catalog.csv", content)
    for _ in range(2):
        catalog = load_catalog(shop)
        assert set(prices_of(catalog).values()) == {"1000"}
        assert (len(catalog.products), cause in str(catalog.fallback)) == (20, True)
    shop.files.write("catalog.csv", listed(19))
    assert (len(load_catalog(shop).products), load_catalog(shop).fallback) == (19, None)


def test_with_nothing_to_fall_back_on_the_cause_is_raised(workspace):
    with pytest.raises(UserError, match=r"catalog\.csv: no such file"):
        load_catalog(workspace())


def test_a_real_shrink_is_accepted_once(shop):
    shop.files.write("catalog.csv", listed(3))
    load_catalog(shop, accept_shrink=True)
    assert (len(load_catalog(shop).products), load_catalog(shop).fallback) == (3, None)


def test_a_smaller_catalogue_at_a_new_address_is_no_shrink(shop):
    shop.files.write("other.csv", listed(3))
    assert len(load_catalog(pointed_at(shop, "other.csv")).products) == 3


def test_an_unchanged_file_is_not_parsed_again(shop, monkeypatch):
    monkeypatch.delattr(job, "read_source")
    assert len(load_catalog(shop).products) == 20


def test_damaged_copies_are_made_again(shop):
    for name in shop.files.names(".pricedawn"):
        shop.files.write(name, b"\xc1damaged")
    assert len(load_catalog(shop).products) == 20


def test_a_sale_ends_on_time_although_the_file_is_unchanged(workspace, clock):
    context = workspace()
    context.files.write("catalog.csv", b"sku,title,price,sale price,sale ends\nA,a,5000,4000,2030-03-04\n")
    assert prices_of(load_catalog(context)) == {"A": "4000"}
    clock.advance(days=1)
    assert prices_of(load_catalog(context)) == {"A": "5000"}


def test_a_catalogue_knows_its_age(shop, clock):
    os.utime(shop.files.locate("catalog.csv"), (START.timestamp(),) * 2)
    assert (load_catalog(shop).updated_at, load_catalog(shop).old) == (START, False)
    clock.advance(days=8)
    assert load_catalog(shop).old


def test_an_upload_stands_until_the_file_changes_and_overwrites_nothing(shop):
    rows = [["sku", "title", "price"], *([f"U{n}", "Faro", 2000] for n in range(15))]
    replace_catalog(shop, "../../new.xlsx", workbook(List=rows))
    assert (len(load_catalog(shop).products), shop.files.read("catalog.csv")) == (15, listed(20))
    shop.files.write("catalog.csv", listed(21))
    assert len(load_catalog(shop).products) == 21


@pytest.mark.parametrize("content", [b"%PDF", listed(2)])
def test_a_bad_upload_changes_nothing(shop, content):
    with pytest.raises(UserError, match=r"new\.csv"):
        replace_catalog(shop, "new.csv", content)
    assert (len(load_catalog(shop).products), load_catalog(shop).fallback) == (20, None)


def test_a_url_is_asked_once_a_night_and_then_conditionally(workspace, server, clock):
    context = pointed_at(workspace(), f"{server.url}/feed?token=hush")
    server.replies["/feed?token=hush"] = Reply(listed(5))
    for hours in (0, 1, 6):
        clock.advance(hours=hours)
        assert len(load_catalog(context).products) == 5
    assert [visit.status for visit in server.visits] == [200, 304]


def test_a_failing_url_is_not_hammered_and_its_token_stays_out_of_messages(workspace, server, clock):
    context = pointed_at(workspace(), f"{server.url}/feed?token=hush")
    server.fallback = Reply(listed(5))
    load_catalog(context)
    server.fallback = Reply("down", 503)
    clock.advance(days=1)
    assert {str(load_catalog(context).fallback) for _ in range(3)} == {f"{server.url}/feed: the server answered 503."}
    assert len(server.visits) == 2


def test_a_download_that_is_cut_short_is_no_catalogue(workspace, server):
    def cut_short(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n" + listed(2))

    server.fallback = cut_short
    with pytest.raises(UserError, match="no whole answer"):
        load_catalog(pointed_at(workspace(), server.url))


def test_a_catalogue_can_be_in_s3(workspace, monkeypatch):
    import boto3
    from moto import mock_aws

    monkeypatch.setenv("MOTO_S3_CUSTOM_ENDPOINTS", os.environ["AWS_ENDPOINT_URL"])
    context = pointed_at(workspace(), "s3://aurora/lists/catalog.csv")
    with mock_aws():
        s3 = boto3.client("s3")
        s3.create_bucket(Bucket="aurora")
        with pytest.raises(UserError, match="NoSuchKey"):
            load_catalog(context)
        s3.put_object(Bucket="aurora", Key="lists/catalog.csv", Body=listed(4))
        assert len(load_catalog(context).products) == 4


def test_costs_and_sales_are_joined_by_sku(workspace):
    context = workspace(more='[catalog]\ncosts = "costs.csv"\nsales = "sales.csv"\ncolumns.cost = "Plata"')
    context.files.write("catalog.csv", b"sku,title,price\n007,a,5000\nB,b,5000\nC,c,5000\n")
    context.files.write("costs.csv", b"SKU;Plata\n7;2.000\nC;1.000\nC;3.000\nZ;1.000\n")
    context.files.write("sales.csv", b"sku,units sold\nb,3\nB,4\n")
    catalog = load_catalog(context)
    assert [(item.cost, item.units_sold) for item in catalog.products] == [(2000, None), (None, 7), (None, None)]
    assert [(problem.file, problem.row) for problem in catalog.problems] == [("costs.csv", 4), ("costs.csv", 5)]


def test_a_broken_second_file_costs_neither_todays_prices_nor_the_known_costs(workspace):
    context = workspace(more='[catalog]\ncosts = "costs.csv"')
    context.files.write("catalog.csv", listed(1))
    assert "left out" in load_catalog(context).problems[0].message
    context.files.write("costs.csv", b"sku,cost\nP0,600\n")
    load_catalog(context)
    context.files.write("costs.csv", b"")
    context.files.write("catalog.csv", listed(1, price=2000))
    catalog = load_catalog(context)
    assert (catalog.products[0].price, catalog.products[0].cost, catalog.fallback) == (2000, 600, None)
    assert str(catalog.problems[0]) == "costs.csv: the file is empty. Its last good copy is used."


def test_our_own_shops_live_offers_are_the_catalogue(workspace, clock):
    context = pointed_at(workspace(more='[catalog]\ncosts = "costs.csv"'), "site:lila")
    context.files.write("costs.csv", b"sku,cost\nA,6000\n")
    site = find_site(context, "lila")
    with pytest.raises(UserError, match="no product has been read"):
        load_catalog(context)
    offers = [
        make_offer(site.key, "o1", sku="A"),
        make_offer(site.key, "o2", doubts=(Doubt.RANGE,)),
        make_offer(site.key, "o3", withdrawn=Withdrawal.GONE),
        make_offer(site.key, "o4", currency="USD"),
        make_offer(site.key, "o5", seen_at=START - timedelta(days=20)),
    ]
    for price in ("10000", "9000"):
        context.store.put(OFFERS, [*offers, make_offer(site.key, "o1", price, sku="A")])
        clock.advance(hours=1)
        change_site(context.store, site, lambda record: replace(record, last_read_at=clock.now()))
        catalog = load_catalog(context)
        assert prices_of(catalog) == {"A": price, "id:o2": None, "id:o4": None, "id:o5": None}
    assert (catalog.products[0].cost, len(catalog.problems)) == (6000, 3)


def test_a_second_files_costs_with_vat_are_listed_and_not_used(workspace):
    context = workspace(more='[catalog]\ncosts = "costs.csv"')
    context.files.write("catalog.csv", listed(1))
    context.files.write("costs.csv", b"SKU;Costo con IVA;Stock\nP0;600;3\n")
    catalog = load_catalog(context)
    assert (catalog.products[0].cost, catalog.products[0].stock) == (None, 3)
    assert [(problem.file, problem.column) for problem in catalog.problems] == [("costs.csv", "Costo con IVA")]


def test_why_a_shrunken_catalogue_was_refused_can_be_told_in_spanish(workspace):
    context = workspace()
    for count in (10, 1):
        context.files.write("catalog.csv", listed(count))
        catalog = load_catalog(context)
    assert "bajaron de 10 a 1. Si es correcto, acéptelo en la página web" in in_words(catalog.fallback, "es")


def priced(count=20, price="2.250,00", cost="1.000,00"):
    rows = "".join(f"P{n};Bruma {n};{cost};{price}\n" for n in range(count))
    return f"sku;title;cost;price\n{rows}".encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (priced(12)[:-8], "looks cut short"),
        (priced(12), "looks cut short"),
        (priced()[:-8], "looks cut short"),
        (priced(price="225.000,00"), "P0 went from 2250.00 to 225000.00"),
        (priced(cost=""), 'no product has "cost" any more, and 20 did'),
        (priced(cost="#¡REF!"), 'row 2, column "cost": #¡REF! is the error of a formula'),
    ],
)
def test_a_spoiled_file_is_held_back_until_it_is_accepted(workspace, content, cause):
    context = workspace()
    context.files.write("catalog.csv", priced())
    good = load_catalog(context).products
    context.files.write("catalog.csv", content)
    for _ in range(2):
        assert (load_catalog(context).products, cause in str(load_catalog(context).fallback)) == (good, True)
    load_catalog(context, accept_shrink=True)
    assert load_catalog(context).fallback is None


@pytest.mark.parametrize("content", [priced(18), priced(price="1.125,00"), priced()[:-1], priced(30)])
def test_ordinary_changes_need_no_accepting(workspace, content):
    context = workspace()
    for version in (priced(), content):
        context.files.write("catalog.csv", version)
        assert load_catalog(context).fallback is None


def test_a_rule_gives_the_vat_that_the_file_does_not(workspace):
    rules = """
    [catalog]
    prices_include_vat = false
    vat_rules = [{ sku = "B", vat = 0.1 }, { category = "Lácteos", vat = 0.04 }, { tag = "libro", vat = 0 }]
    """
    context = workspace(more=rules, shop="vat = 0.19")
    rows = "A,a,1000,lacteos,\nB,b,1000,lacteos,\nC,c,1000,lacteos,21%\nD,d,1000,vino,\n"
    context.files.write("catalog.csv", f"sku,title,price,category,vat\n{rows}".encode())
    catalog = load_catalog(context)
    assert prices_of(catalog) == {"A": "1040", "B": "1100", "C": "1210", "D": "1190"}
    assert [problem.message for problem in catalog.problems] == ['the VAT rule for "libro" covers no product.']

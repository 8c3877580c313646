"""From the weekly email to a buyer's answers and the next morning, with each function under its role."""

from lxml import html

from tests.support import web
from tests.support.builders import gtin
from tests.support.buying import rows_of
from tests.support.web import BASE, Screen

BUYER = "buying@aurora.example"


def test_a_buyer_answers_from_the_weekly_email_and_the_next_morning_heeds_it(town, stage, monkeypatch):
    monkeypatch.setattr(web, "respond", stage.respond)
    rows = "".join(f"W{number},Producto S{number},{gtin(number)},4000\n" for number in (3, 4))
    stage.bucket.write("andes.csv", f"sku,title,gtin,price\n{rows}".encode())
    supplier = 'andes = {price_list = "andes.csv", prices_include_vat = false}'
    more = f'[opportunities]\nto = "{BUYER}"\nprice_list_max_age_days = 3650\n[web]\nurl = "{BASE}"\n'
    town.open_shops(pages=5, sites=supplier, more=more)
    town.night_and_morning()
    email = html.fromstring(stage.mail[-1].get_body(["html"]).get_content())
    (link,) = email.xpath("//a[. = 'Answer and order']/@href")
    assert "To add · 0" in Screen(stage.context, link).press("Not the same").press("Ordered").text

    town.go_to(0, 5, days=1)
    town.night_and_morning()
    page = Screen(stage.context, link)
    assert "Ordered · 1" in page.text
    assert "To add" not in page.text
    rejected = page.follow("Matches").follow("Answered · 1")
    assert BUYER in rejected.text
    assert "Answered · 0" in rejected.press("Undo").text


def test_a_buyer_gets_a_suppliers_sheet_and_a_draft_order(town, stage, monkeypatch):
    monkeypatch.setattr(web, "respond", stage.respond)
    rows = "".join(
        f"W{number},Producto S{number},{gtin(number)},{price},6\n" for number, price in ((2, 12000), (3, 4000))
    )
    stage.bucket.write("andes.csv", f"sku,title,gtin,unit price,units per case\n{rows}".encode())
    supplier = 'andes = {price_list = "andes.csv", prices_include_vat = false}'
    more = f'[opportunities]\nto = "{BUYER}"\nprice_list_max_age_days = 3650\n[web]\nurl = "{BASE}"\n'
    town.open_shops(pages=4, sites=supplier, more=more)
    stage.bucket.write("catalog.csv", f"sku,title,gtin,price,cost\nA2,Producto S2,{gtin(2)},30000,20000\n".encode())
    town.night_and_morning()
    email = html.fromstring(stage.mail[-1].get_body(["html"]).get_content())
    page = Screen(stage.context, email.xpath("//a[. = 'Open the draft orders']/@href")[0])
    page = page.press("Start with the best 2 opportunities")
    order = rows_of(page.press("Download order").response.data)
    assert [(row["Your code"], row["Units"], row["Amount"]) for row in order[:2]] == [
        ("W2", 6, 72000),
        ("W3", 6, 24000),
    ]
    (request,) = rows_of(page.follow("Renegotiate").follow("Download sheet").response.data)
    assert request["Price we ask for"] < request["Your price"] == 12000

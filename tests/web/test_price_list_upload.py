import pytest

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.morning.report import compare_catalog
from pricedawn.jobs.offers.price_lists import read_price_lists
from pricedawn.jobs.sites import find_site
from pricedawn.model.access import Role
from pricedawn.store.tables.offers import OFFERS
from tests.support.shop import Reply, Shop
from tests.support.web import WEB, screen

SITES = 'feria = { price_list = "feria.csv", role = "competitor" }\nlila = "https://lila.example"'
HEADER = "Fecha;Tienda;Nuestro SKU;Precio\n"
MONDAY = f"{HEADER}2030-03-03;Mega;A;9.000\n"
TUESDAY = f"{HEADER}2030-03-04;Mega;A;4.000\n2030-03-04;Sol;B;19.000\nayer;Sol;007;100\n"


@pytest.fixture
def shop(workspace, catalog):
    context = workspace(f'{SITES}\nandes = {{ price_list = "andes.csv" }}', more=WEB)
    context.files.write("feria.csv", MONDAY.encode())
    return context


def page_of(shop, name="feria"):
    return screen(shop, Role.EDITOR, "price-lists").follow(name)


def preview(shop, text, name="feria"):
    return page_of(shop, name).press("See what would change", file=("new.csv", text.encode()))


def best_prices(shop):
    shop.clock.advance(minutes=1)
    catalog = load_catalog(shop)
    match_all(shop, catalog.products)
    return {item.product.sku: item.best_price for item in compare_catalog(shop, catalog) if item.best_price}


def supplier_list(count, price="20.50"):
    return "Código;Producto;Precio USD\n" + "".join(f"P{n};Item {n};{price}\n" for n in range(count))


def test_only_sites_with_a_list_are_offered(shop):
    best_prices(shop)
    text = screen(shop, Role.EDITOR, "price-lists").text
    assert "feria rivals' prices feria.csv" in text
    assert ("andes supplier No file has been read yet" in text, "lila" in text) == (True, False)


def test_an_upload_shows_its_changes_and_bad_rows_and_counts_once_it_is_confirmed(shop):
    page = preview(shop, TUESDAY)
    assert "1 added 0 gone 1 with a new price" in page.text
    assert "Mega · A · CLP Price: $9,000 → $4,000" in page.text
    assert 'row 4 · Fecha "ayer" is no date' in page.text
    assert best_prices(shop) == {"A": 9000}
    assert "In use: new.csv. It was chosen on this page" in page.press("Replace the list").text
    assert best_prices(shop) == {"A": 4000, "B": 19000}


def test_going_back_takes_back_the_prices_of_the_dropped_file_although_they_are_later(shop):
    preview(shop, TUESDAY).press("Replace the list")
    best_prices(shop)
    page = page_of(shop).press("Bring it back…").press("Replace the list")
    assert ("In use: feria.csv." in page.text, "chosen on this page" in page.text) == (True, False)
    assert best_prices(shop) == {"A": 9000}
    page.press("Bring it back…").press("Replace the list")
    assert best_prices(shop) == {"A": 4000, "B": 19000}


def test_an_upload_gives_way_to_a_change_of_the_file_in_the_settings(shop):
    preview(shop, TUESDAY).press("Replace the list")
    shop.files.write("feria.csv", f"{HEADER}2030-03-04;Mega;A;8.000\n".encode())
    assert best_prices(shop) == {"A": 8000}
    assert "The upload new.csv is no longer in use: feria.csv changed" in page_of(shop).text


def test_the_last_good_file_can_stand_in_for_a_broken_one(shop):
    best_prices(shop)
    shop.files.write("feria.csv", b"<html>")
    assert "web page" in page_of(shop).text
    assert "In use: feria.csv. It was chosen" in page_of(shop).press("Bring it back…").press("Replace the list").text


def test_a_file_that_cannot_be_used_changes_nothing(shop):
    page = preview(shop, "Tienda;Producto\nMega;Bruma\n")
    assert (page.status, "nothing was changed" in page.text, best_prices(shop)) == (400, True, {"A": 9000})


def test_a_supplier_needs_no_file_but_the_upload_and_a_damaged_list_needs_a_tick(shop):
    def stored():
        read_price_lists(shop)
        return [offer.price for offer in shop.store.query(OFFERS, find_site(shop, "andes").key) if not offer.withdrawn]

    preview(shop, supplier_list(10, "20.00"), "andes").press("Replace the list")
    page = preview(shop, supplier_list(4, "2.00"), "andes")
    assert ("USD 20.00 → USD 2.00" in page.text, "fell from 10 to 4" in page.text) == (True, True)
    page = page.press("Replace the list")
    assert ("tick the box" in page.text, stored()) == (True, [20] * 10)
    page.press("Replace the list", accept="on")
    assert stored() == [2] * 4


def test_an_upload_is_read_on_a_night_that_the_schedule_of_a_url_leaves_out(workspace, catalog, clock, cleanup):
    feed = Shop(clock)
    cleanup.callback(feed.close)
    feed.replies["/feed.csv"] = Reply(MONDAY)
    site = f'feria = {{ price_list = "{feed.url}/feed.csv", role = "competitor", schedule = "weekly" }}'
    shop = workspace(site, more=WEB)
    assert best_prices(shop) == {"A": 9000}
    clock.advance(days=1)
    preview(shop, TUESDAY).press("Replace the list")
    assert best_prices(shop) == {"A": 4000, "B": 19000}


def test_the_pages_speak_spanish(workspace, catalog):
    shop = workspace(SITES, shop='language = "es"', more=WEB)
    page = page_of(shop).press("Ver qué cambiaría", file=("nueva.csv", TUESDAY.encode()))
    assert "«ayer» no es una fecha" in page.text
    assert "Se reemplazó la lista" in page.press("Reemplazar la lista").text


def test_a_file_that_is_older_than_the_one_in_use_is_warned_of(shop):
    assert "the file in use has some from" in preview(shop, f"{HEADER}2029-03-04;Mega;A;8.000\n").text
    assert "the file in use has some from" not in preview(shop, TUESDAY).text


def test_a_file_with_no_titles_that_is_cut_short_names_its_last_row(shop):
    rows = [f"2030-03-04;Mega;P{number};9.000\n" for number in range(20)]
    shop.files.write("feria.csv", (HEADER + "".join(rows)).encode())
    assert 'it ends at "Mega · P2 · CLP"' in preview(shop, HEADER + "".join(rows[:3])).text


def test_a_suppliers_upload_shows_its_new_costs_terms_and_unused_money_and_can_go_back(shop):
    header = "Código;Producto;Precio unitario;Dto;Desde 48 un;Entrega;U/Caja;PVP\n"
    preview(shop, f"{header}A;Gel;1.000;;;48 h;12;1.990\nB;Sal;500;;;;;990\n", "andes").press("Replace the list")
    page = preview(shop, f"{header}A;Gel;1.000;5;900;5 días;24;1.990\nB;Sal;500;;;;;990\n", "andes")
    assert "Costs that change · 1 Gel A $1,000 → $950 −5%" in page.text
    assert "Discount: – → 5% By volume: – → $855 from 48 units Lead time: 2 days → 5 days" in page.text
    assert "Case: 12 units → 24 units" in page.text
    assert "look like money, and make no cost: PVP." in page.text
    page = page.press("Replace the list").press("Bring it back…")
    assert "$950 → $1,000" in page.text
    assert "Gel A $1,000 · Case: 12 units · Lead time: 2 days" in page.press("Replace the list").text

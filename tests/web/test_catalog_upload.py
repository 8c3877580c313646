import pytest

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.model.access import Role
from tests.support.web import WEB, screen


def catalog(count=20, price="2250", cost="1000"):
    rows = "".join(f"S{n};Item {n};{cost};{price}\n" for n in range(count))
    return f"SKU;Nombre;Costo;Precio\n{rows}".encode()


@pytest.fixture
def shop(workspace):
    context = workspace(more=WEB)
    context.files.write("catalog.csv", catalog())
    load_catalog(context)
    return context


def page_of(shop):
    return screen(shop, Role.EDITOR, "catalog")


def preview(shop, content, name="new.csv"):
    return page_of(shop).press("See what would change", file=(name, content))


def size(shop):
    return len(load_catalog(shop).products)


def test_an_upload_changes_nothing_until_it_is_confirmed(shop):
    page = preview(shop, catalog(22))
    assert ("Item 21" in page.text, size(shop)) == (True, 20)
    page.press("Keep the one in use")
    assert "no longer waiting" in page.press("Replace the catalogue").text
    assert size(shop) == 20


def test_a_file_that_was_cut_off_shows_its_damage_and_needs_a_tick(shop):
    page = preview(shop, catalog(12)[:-4])
    assert "looks cut short" in page.text
    assert "Item 11 S11" in page.text  # its price fell to 2
    page = page.press("Replace the catalogue")
    assert ("tick the box" in page.text, size(shop)) == (True, 20)
    page.press("Replace the catalogue", accept="on")
    assert size(shop) == 12


def test_a_lost_column_names_the_safeguard_that_goes_with_it(shop):
    assert "no margin floor would protect" in preview(shop, catalog(cost="")).text


def test_a_warning_gives_its_real_cause(shop):
    assert "#¡REF! is the error of a formula" in preview(shop, catalog(price="#¡REF!")).text


def test_nobody_confirms_a_file_that_they_did_not_see(shop):
    mine = preview(shop, catalog(21))
    preview(shop, catalog(25))
    assert ("no longer waiting" in mine.press("Replace the catalogue").text, size(shop)) == (True, 20)


def test_the_previous_catalogue_can_be_brought_back(shop):
    page = preview(shop, catalog(21)).press("Replace the catalogue")
    assert "In use: new.csv. It was chosen on this page" in page.text
    page = page.press("Bring it back…").press("Replace the catalogue")
    assert ("In use: catalog.csv." in page.text, "chosen on this page" in page.text, size(shop)) == (True, False, 20)


def test_the_page_says_when_an_upload_was_displaced(shop):
    preview(shop, catalog(21)).press("Replace the catalogue")
    shop.files.write("catalog.csv", catalog(23))
    page = page_of(shop)
    assert "The upload new.csv is no longer in use: catalog.csv changed" in page.text
    page.press("Bring it back…").press("Replace the catalogue")
    assert size(shop) == 21


def test_what_the_night_held_back_can_be_accepted_on_the_page(shop):
    shop.files.write("catalog.csv", catalog(12))
    assert size(shop) == 20
    page_of(shop).press("See what the newest would change").press("Replace the catalogue", accept="on")
    assert (size(shop), load_catalog(shop).fallback) == (12, None)

from decimal import Decimal

import pytest

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.pricing.chosen_files import files_of_batch
from pricedawn.jobs.pricing.ledger import find_batch
from pricedawn.model.access import Role
from pricedawn.store.file_names import report_file
from tests.support.own_shops import store_batch
from tests.support.web import WEB, screen

NET_LIST = "sku,title,price\nA,Vela,{net}\n"
PRESTASHOP = "Product ID;Name;Reference;Price (tax excl.);Price (tax incl.)\n1;Vela;A;{net};{gross}\n"


@pytest.mark.parametrize(
    ("export", "settings"), [(NET_LIST, "[catalog]\nprices_include_vat = false\n"), (PRESTASHOP, "")]
)
def test_an_undo_file_has_the_old_net_price_once_the_catalogue_has_the_new_one(workspace, tmp_path, export, settings):
    context = workspace(shop="vat = 0.19", more=settings)
    (tmp_path / "catalog.csv").write_text(export.format(net=10000, gross=11900))
    (product,) = load_catalog(context).products
    store_batch(context, {"A": (11900, 10710)}, shop_row=product.shop_row)
    (tmp_path / "catalog.csv").write_text(export.format(net=9000, gross=10710))
    assert load_catalog(context).products[0].price == Decimal(10710)

    contents = files_of_batch(context, find_batch(context, "b1")).contents
    figures = {key: content.decode().rpartition(",")[2].strip() for key, content in contents.items()}
    assert figures == {"suggested": "9000", "undo": "10000"}


def test_the_page_warns_that_a_jumpseller_file_sets_stock(workspace, tmp_path):
    context = workspace(more=WEB)
    (tmp_path / "catalog.csv").write_text("Permalink,Name,Featured,SKU,Stock,Price\nvela,Vela,NO,A,3,10000\n")
    store_batch(context, {"A": (10000, 9000)})
    assert "also set stock back" in screen(context, Role.EDITOR, "price-files?batch=b1").text


def test_a_reader_can_download_every_kept_undo_file_and_the_rows_left_out(desk):
    day = desk.context.today
    for name in ("undo-prices-before-070000-2.csv", "left-out-prices.csv"):
        desk.context.files.write(report_file(day, name), name.encode())
    reports = screen(desk.context, Role.READER, "reports")
    assert reports.follow("Undo file (07:00)").response.data == b"undo-prices-before-070000-2.csv"
    assert reports.follow("Prices left out of the file").response.data == b"left-out-prices.csv"

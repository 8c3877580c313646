from decimal import Decimal

import pytest

from pricedawn.catalog.vat import VatTerms
from pricedawn.report.price_files import files_for
from tests.support.catalogs import read
from tests.support.market import make_product


def files(export, currency="CLP", shop_vat="0", vat=None, **new_prices):
    products = read(export, currency, vat=vat).products
    prices = {sku: Decimal(price) for sku, price in new_prices.items()}
    return files_for(products, prices, currency, shop_vat=Decimal(shop_vat))


def text(prices, key="suggested"):
    return prices.contents[key].decode()


def reasons(prices):
    return {row.sku: row.reason.code for row in prices.left_out_rows}


def test_no_later_report_of_the_day_loses_an_undo_row_though_the_catalogue_is_unchanged(market):
    shop = market(make_product(), make_product("B"), make_product("C"))
    for sku in "ABC":
        shop.see("lila", "8000", sku)
    shop.report()
    shop.report()
    assert shop.file("undo-prices-before-010000.csv") is None
    for sku in "AB":
        shop.see("lila", "10000", sku)
        shop.report()
    kept = [shop.file(f"undo-prices{name}.csv") for name in ("-before-010000", "-before-010000-2", "")]
    assert [content.count(b"10000") for content in kept] == [3, 2, 1]


def test_the_report_names_what_is_left_out_and_a_file_lists_it_all(market):
    skus = [f"=A{number:02d}" for number in range(11)]
    shop = market(*map(make_product, skus))
    for sku in skus:
        shop.see("lila", "8000", sku)
    (notice,) = [notice for notice in shop.report().notices if "not in the file" in notice]
    assert "=A09…: One of the product's cells" in notice
    assert "left-out-prices.csv lists them all" in notice
    assert "'=A10," in shop.file("left-out-prices.csv").decode()


WOOCOMMERCE = """ID,Type,SKU,Name,Date sale price starts,Date sale price ends,Sale price,Regular price
1,simple,A,Bruma,2031-01-01 0:00:00,,9000,10000
2,simple,B,Alba,2031-01-01 0:00:00,,5000,10000
3,simple,C,Sal,2020-01-01 0:00:00,2020-02-01 0:00:00,9000,10000
"""


def test_a_row_whose_import_would_erase_a_scheduled_sale_is_left_out():
    prices = files(WOOCOMMERCE, A=9000, B=9000, C=9000)
    assert reasons(prices) == {"A": "apply.erases_sale"}
    assert text(prices) == "ID,Regular price\n2,9000\n3,9000\n"


def test_a_net_catalogues_scheduled_sale_is_compared_with_its_vat():
    net = VatTerms(prices_include_vat=False, shop_vat=Decimal("0.19"))
    assert reasons(files(WOOCOMMERCE, vat=net, A=10500)) == {"A": "apply.erases_sale"}


JUMPSELLER = """Permalink,Name,Description,Digital,Featured,Status,SKU,Stock,Price,Variant 1 Option Name,\
Variant 1 Option Value
nube,Nube,"<p>Suave,
y ligera</p>",NO,YES,available,N,0,7000,,
nube,,,,,,N-1,4,7000,Talla,S
nube,,,,,,N-2,5,9000,Talla,M
sol,Sol,,YES,NO,available,S,2,5000,,
"""


def test_a_jumpseller_file_is_the_products_own_rows_with_only_a_price_changed():
    prices = files(JUMPSELLER, **{"N-2": 8500, "S": 4900})
    assert text(prices) == JUMPSELLER.replace("9000", "8500").replace("5000", "4900")
    assert text(prices, "undo") == JUMPSELLER
    assert prices.carries_stock
    assert "nube" not in text(files(JUMPSELLER, S=4900))


SHOPIFY = """Handle,Title,Vendor,Product Category,Option1 Name,Option1 Value,Option1 Linked To,Variant SKU,\
Variant Price,Tono (product.metafields.shopify.color-pattern),Tela (product.metafields.shopify.fabric)
gorro,Gorro,Lila,Hats,Tono,verde,product.metafields.shopify.color-pattern,A,10000,verde; gris,lana
gorro,,,,,gris,,B,12000,,
"""


def test_a_shopify_file_keeps_a_linked_option_with_its_metafield():
    assert text(files(SHOPIFY, B=11000)).splitlines() == [
        "Handle,Title,Option1 Name,Option1 Value,Option1 Linked To,Tono (product.metafields.shopify.color-pattern),"
        "Product Category,Variant Price",
        "gorro,Gorro,Tono,verde,product.metafields.shopify.color-pattern,verde; gris,Hats,10000",
        "gorro,Gorro,Tono,gris,,,Hats,11000",
    ]


@pytest.mark.parametrize(("export", "sku"), [(SHOPIFY, "B"), (JUMPSELLER, "N-2")])
def test_a_variant_is_left_out_if_the_catalogue_lacks_a_sibling(export, sku):
    products = read(export).products[1:]
    assert reasons(files_for(products, {sku: Decimal(8000)}, "CLP")) == {sku: "price_file.variant_missing"}


def test_variants_are_left_out_if_the_export_lost_their_options():
    export = "Handle,Title,Variant SKU,Variant Price\ngorro,Gorro,A,10000\ngorro,,B,12000\n"
    assert reasons(files(export, B=11000)) == {"B": "price_file.variant_missing"}


def test_one_variants_sale_does_not_hold_back_its_sibling():
    export = (
        "Handle,Title,Option1 Value,Variant SKU,Variant Price,Variant Compare At Price\n"
        "gorro,Gorro,S,A,10000,10500\ngorro,,M,B,12000,\n"
    )
    prices = files(export, A=10500, B=11000)
    assert reasons(prices) == {"A": "apply.ends_sale"}
    assert text(prices).splitlines()[1:] == ["gorro,Gorro,S,10000", "gorro,Gorro,M,11000"]


def test_a_prestashop_file_holds_the_price_without_tax_unless_a_discount_hides_it():
    export = (
        "Product ID;Name;Reference;Price (tax excl.);Price (tax incl.)\n1;Vela;A;10.000000;12.1\n2;Taza;B;10;9.68\n"
    )
    prices = files(export, "EUR", shop_vat="0.21", A="10.89", B="9.00")
    assert text(prices) == "Product ID,Price (tax excl.)\n1,9.00\n"
    assert text(prices, "undo") == "Product ID,Price (tax excl.)\n1,10.00\n"
    assert reasons(prices) == {"B": "price_file.net_unknown"}


def test_a_magento_file_has_the_columns_that_its_importer_knows():
    export = "sku,store_view_code,name,price,special_price\nA,,Vela,10000,\nB,,Taza,10000,8000\n"
    prices = files(export, A=9000, B=7500)
    assert (text(prices), text(prices, "suggested_sale")) == ("sku,price\nA,9000\n", "sku,special_price\nB,7500\n")

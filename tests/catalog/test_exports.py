from decimal import Decimal

import pytest

from pricedawn.model.product import ShopRow
from tests.support.builders import gtin
from tests.support.catalogs import prices_of, read

OLDER = (
    "Handle,Title,Body (HTML),Vendor,Status,Option1 Name,Option1 Value,"
    "Variant SKU,Variant Price,Variant Compare At Price,Image Src"
)
NEWER = (
    "URL handle,Title,Description,Vendor,Status,Option1 name,Option1 value,SKU,Price,Compare-at price,Product image URL"
)
SHOPIFY = """
bruma,Bruma EDP,<p>Fresh &amp; light</p>,Lila,active,Size,50 ml,BR50,39990.00,,https://shop.example/1.jpg
bruma,,,,,,80 ml,,54990.00,59990.00,
bruma,,,,,,,,,,https://shop.example/2.jpg
faro,Faro,,Lila,active,Title,Default Title,,9990.00,,
luna,Luna,,Lila,draft,Size,S,L1,1000.00,,
luna,,,,,,M,L2,1000.00,,
"""
WOO_ENGLISH = (
    "ID,Type,SKU,Name,Published,Date sale price ends,Stock,Sale price,Regular price,Brands,Parent,Attribute 1 value(s)"
)
WOO_SPANISH = (
    "ID,Tipo,SKU,Nombre,Publicado,Día en que termina el precio rebajado,Inventario,Precio rebajado,Precio normal,"
    "Marcas,Superior,Valor(es) del atributo 1"
)
WOO = """
50,variable,,Bruma,1,,9,,,Lila,,"50 ml, 80 ml"
51,variation,,Bruma,1,2030-01-31 23:59:59,parent,30000,39990,,id:50,50 ml
52,"variation, virtual",BR80,Bruma - 80 ml,1,2030-03-04 23:59:59,'-2,49990,54990,,id:50,80 ml
60,variable,LU,Luna,'-1,,,,,,,
61,variation,L1,Luna - S,1,,,,1000,,LU,S
70,simple,PV,Private,0,,,,1000,,,
80,grouped,SET,Set,1,,,,,,,
"""
JUMPSELLER = f"""Permalink,Name,Brand,Barcode,Status,SKU,Stock,Stock Unlimited,Price,\
Variant 1 Option Name,Variant 1 Option Value
bruma,Bruma,Lila,{gtin(1)},available,BR,0,NO,39990.0,,
bruma,,,,,BR,3,NO,39990.0,Tamaño,50 ml
bruma,,,,,BR,0,YES,54990.0,Tamaño,80 ml
faro,Faro,Lila,{gtin(2)},not-available,FA,5,NO,9990.0,,
luna,Luna,Lila,,disabled,LU,5,NO,1000.0,,
"""


@pytest.mark.parametrize("header", [OLDER, NEWER])
def test_shopify_variants_inherit_and_need_no_sku(header):
    catalog = read(header + SHOPIFY)
    assert (prices_of(catalog), catalog.problems) == ({"BR50": "39990", "bruma/80 ml": "54990", "faro": "9990"}, ())
    _, large, plain = catalog.products
    assert (large.title, large.brand, large.description) == ("Bruma EDP 80 ml", "Lila", "Fresh & light")
    assert (large.image_url, plain.title) == ("https://shop.example/1.jpg", "Faro")


def test_a_shopify_row_has_the_title_and_options_that_an_import_needs():
    assert read(OLDER + SHOPIFY).products[1].shop_row == ShopRow(
        platform="shopify",
        identity=(("Handle", "bruma"), ("Title", "Bruma EDP"), ("Option1 Name", "Size"), ("Option1 Value", "80 ml")),
        price_column="Variant Price",
        regular_price=Decimal(59990),
        family_size=2,
    )


@pytest.mark.parametrize("header", [WOO_ENGLISH, WOO_SPANISH])
def test_woocommerce_variations_follow_their_parent_and_their_sale(header):
    catalog = read(header + WOO)
    assert (prices_of(catalog), catalog.problems) == ({"id:51": "39990", "BR80": "49990"}, ())
    assert [(item.title, item.brand, item.stock) for item in catalog.products] == [
        ("Bruma 50 ml", "Lila", None),
        ("Bruma - 80 ml", "Lila", -2),
    ]
    sale, regular = header.split(",")[7:9]
    assert [item.shop_row for item in catalog.products] == [
        ShopRow(platform="woocommerce", identity=(("ID", "51"),), price_column=regular),
        ShopRow(platform="woocommerce", identity=(("ID", "52"),), price_column=sale, regular_price=Decimal(54990)),
    ]


def test_woocommerces_spanish_stock_flag_is_no_count():
    text = "ID,Tipo,Nombre,¿Existencias?,Inventario,Precio normal\n1,simple,a,1,,1000\n2,simple,b,0,,1000\n"
    assert [product.stock for product in read(text).products] == [None, 0]


def test_jumpseller_variants_that_share_a_sku_stay_apart_and_share_no_barcode():
    catalog = read(JUMPSELLER)
    assert prices_of(catalog) == {"bruma/50 ml": "39990", "bruma/80 ml": "54990", "FA": "9990"}
    assert [(item.gtin, item.stock) for item in catalog.products] == [(None, 3), (None, None), (gtin(2), 0)]


def test_a_plain_list_belongs_to_no_platform():
    assert read("sku,title,type,regular price\nA,a,Perfume,1000\n").products[0].shop_row is None


@pytest.mark.parametrize(
    "header", ["Coste de los bienes", "Costo de los productos", "Coste de mercancías vendidas", "Meta: _wc_cog_cost"]
)
def test_woocommerces_cost_is_read_in_any_wording(header):
    catalog = read(f"ID,Tipo,SKU,Nombre,Precio normal,Coste de envío,{header}\n1,simple,A,Bruma,10000,900,6000\n")
    assert catalog.products[0].cost == 6000


MAGENTO = f"""sku,store_view_code,attribute_set_code,product_type,name,product_online,price,special_price,\
special_price_to_date,qty,is_in_stock,additional_attributes
A,en,Default,simple,Mist,,,,,,,
A,,Default,simple,Bruma,1,12.500000,9.900000,"3/25/30, 12:00 AM",4.0000,1,"note=a, b,ean={gtin(1)},manufacturer=Lila"
B,,Default,simple,Faro,1,24.000000,18.000000,1/2/24,12.0000,0,
B,fr,Default,simple,Phare,,26.000000,,,,,
C,,Default,simple,Luna,2,8.000000,,,0.0000,0,
D,,Default,configurable,Alba,1,,,,0.0000,1,
"""


def test_a_magento_export_gives_each_enabled_product_once_with_its_packed_attributes():
    catalog = read(MAGENTO, "EUR")
    assert prices_of(catalog) == {"A": "9.9", "B": "24"}
    fields = [(item.title, item.gtin, item.brand, item.stock, item.category) for item in catalog.products]
    assert fields == [("Bruma", gtin(1), "Lila", 4, None), ("Faro", None, None, 0, None)]
    assert [(problem.row, problem.cause.code) for problem in catalog.problems] == [(5, "row.store_view_price")]


@pytest.mark.parametrize(
    "header",
    [
        '"Product ID";Nombre;Referencia;"Precio (imp. excl.)";"Precio (imp. incl.)";Estado',
        '"Product ID";Name;Reference;"Price (tax excl.)";"Price (tax incl.)";Status',
        'ID;Name;Reference;"Base price";"Final price";Status',
    ],
)
def test_a_prestashop_export_gives_the_price_with_tax_under_each_reference(header):
    export = f"{header}\n14;Vela;VH1;10.000000;12.1;1\n15;Jarra;;15.000000;18.15;1\n16;Taza;T;5.000000;6.05;0\n"
    assert prices_of(read(export, "EUR")) == {"VH1": "12.1", "id:15": "18.15"}
    assert list(prices_of(read(export, "EUR", columns={"sku": header.split(";")[0].strip('"')}))) == ["14", "15"]

"""A product's suppliers at our usual quantity, and whose troubles are ours."""

import pytest

from pricedawn.catalog.figures import join_figures
from pricedawn.catalog.products import read_catalog
from pricedawn.jobs.buying.buying_list import load_buying_list
from pricedawn.jobs.buying.stored_products import StoredProducts
from pricedawn.jobs.history.exports import EXPORTS, WORKBOOKS
from pricedawn.model.access import Role
from tests.support.builders import gtin
from tests.support.buying import BRUMA, open_shop, send_first_list
from tests.support.market import make_product
from tests.support.web import screen


def bruma(shop):
    shop.report()
    stored = StoredProducts(load_buying_list(shop.context))
    (product,) = stored.at(stored.with_suppliers("bruma"))
    return product


@pytest.mark.parametrize(
    ("usual", "costs"),
    [
        (None, [("costa", 1, 7806), ("andes", 24, 8904)]),  # each one's least order
        (30, [("costa", 30, 7806), ("andes", 36, 8904)]),
        (40, [("andes", 48, 7791), ("costa", 40, 7806)]),  # whole cases reach the volume price
    ],
)
def test_costs_are_those_of_our_usual_quantity(buyer, usual, costs):
    options = bruma(open_shop(buyer, order_quantity=usual)).options
    assert [(option.supplier, option.purchase.units, option.purchase.cost.total) for option in options] == costs


def test_the_page_has_the_terms_the_history_and_whom_we_buy_from(buyer):
    shop = open_shop(buyer)
    shop.report()
    shop.next_day()
    send_first_list(shop, bruma="102.00")
    assert bruma(shop).saving_by_switching == 9461 - 7806
    text = screen(shop.context, Role.READER, "suppliers?q=bruma").text
    assert "We buy it from andes. Our cost is $9,000. Compared at our usual 24 units." in text
    assert "andes $9,461 We buy here" in text
    assert "Lead time 10 days History $8,904 (Mar 4) → $9,461 (Mar 5)" in text
    assert "Stock unknown Lead time 3 days History no change since Mar 4" in text
    other = screen(shop.context, Role.READER, "suppliers?q=X-2").text
    assert "does not say whom we buy from. Our cost is $9,000. With no usual quantity" in other


@pytest.mark.parametrize(
    ("named", "elsewhere", "is_threat"),
    [
        (None, None, True),
        ("ANDES", None, True),
        ("Importadora Sur", None, True),  # an alias
        ("costa", None, False),
        ("P-0012", None, True),  # it could be their code
        ("Química del Sur", "andes", False),  # the catalogue calls them "andes"
        ("andes / costa", "andes", True),
    ],
)
@pytest.mark.parametrize(("row", "kind"), [("9900,yes", "price_rise"), ("9000,no", "stock_out")])
def test_only_a_supplier_that_we_may_buy_from_is_a_threat(buyer, named, elsewhere, is_threat, row, kind):
    product = make_product("A", "20000", "9000", title=BRUMA, gtin=gtin(1), supplier=named)
    more = '[catalog]\nsupplier_names = { "Importadora Sur" = "andes" }'
    shop = buyer(product, make_product("B", supplier=elsewhere), suppliers=("andes", "costa"), more=more)
    shop.send_list(f"{BRUMA},{gtin(1)},9500", name="costa")
    for cells in ("9000,yes", row):
        shop.send_list(f"{BRUMA},{gtin(1)},{cells}", header="title,ean,price,in stock")
        shop.report()
        shop.next_day()
    kinds = [entry.kind for entry in load_buying_list(shop.context).result.opportunity_entries]
    assert kinds == ([kind] if is_threat else [])


def test_the_catalogue_or_its_file_of_costs_names_the_supplier_and_the_quantity(clock):
    rows = (
        "Código;Nombre;Precio;Proveedor;Cantidad habitual\nA;Bruma;100;Andes;1.200\nB;Sal;100;;0\nC;Luz;100;Sur;mucho"
    )
    catalog = read_catalog(rows.encode(), "c.csv", "CLP", now=clock.now())
    assert [(p.supplier, p.order_quantity) for p in catalog.products] == [("Andes", 1200), (None, None), ("Sur", None)]
    assert [(problem.row, problem.column) for problem in catalog.problems] == [(4, "Cantidad habitual")]
    costs = b"sku,supplier,reorder qty\nB,Costa,6\nC,Costa,6\nC,Andes,6"
    joined = join_figures(catalog, costs, "costs.csv", "CLP").products
    assert [(p.supplier, p.order_quantity) for p in joined] == [("Andes", 1200), ("Costa", 6), (None, 6)]


def test_the_exports_have_their_columns_and_a_workbook_for_each_supplier(buyer):
    shop = open_shop(buyer)
    shop.opportunities()  # writes the catalogue, with no supplier
    tables = {
        name: list(EXPORTS[name].records(shop.context)) for name in ("suppliers", "renegotiation", "draft-orders")
    }
    for name, records in tables.items():
        assert {tuple(record) for record in records} == {EXPORTS[name].columns}
    assert [(row["supplier"], row["cost"], row["is_current"]) for row in tables["suppliers"]] == [
        ("costa", "7806", None),
        ("andes", "8904", None),
        ("andes", "9015", None),
    ]
    first = tables["renegotiation"][0]
    assert (first["needed_cost"], first["wanted_price"], first["already_at_cost"]) == ("7919", "85.38", "costa, andes")
    assert [(row["supplier"], row["amount"], row["is_suggestion"]) for row in tables["draft-orders"]] == [
        ("costa", "7013", True)
    ]
    names = [file.name for table in WORKBOOKS.values() for file in table(shop.context)]
    assert names == ["price-request-andes-2030-03-04.xlsx", "order-costa-2030-03-04.xlsx"]


@pytest.mark.parametrize(
    ("language", "lines"),
    [
        (
            "en",
            ["Ask andes for USD 85.38 for 12 units", "costa $7,806 · andes $8,904 (we buy here)", "- costa: $168,312"],
        ),
        ("es", ["Pedir a andes USD 85,38 por 12 unidades", "andes $8.904 (proveedor actual)", "- costa: $168.312"]),
    ],
)
def test_the_weekly_email_has_a_part_for_each_view(buyer, language, lines):
    shop = open_shop(buyer, shop=f'language = "{language}"')
    sent = shop.catch_mail()
    shop.report()
    (weekly,) = (message for message in sent if message["To"] == "compras@aurora.example")
    text = weekly.get_body(["plain"]).get_content().replace("\N{NO-BREAK SPACE}", " ")
    assert [line for line in lines if line not in text] == []
    html = weekly.get_body(["html"]).get_content()
    assert all(f"/stage/{page}?t=" in html for page in ("renegotiate", "suppliers", "draft-order"))

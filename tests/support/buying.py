"""A shop that loses on two products, and buys them from two suppliers with price lists."""

import io
import re
from decimal import Decimal

from openpyxl import load_workbook

from tests.support.builders import gtin
from tests.support.market import make_product
from tests.support.web import WEB

BUYERS = f'{WEB}\n[opportunities]\nto = "compras@aurora.example"\n[pricing]\nmin_margin = 0.2\n[rates]\nUSD = 1000'
HEADER = "code,title,ean,currency,units per case,case price,48+,minimum order,lead time"
BRUMA, SAL = "Bruma EDP 50 ml", "Sal EDT 100 ml"


def open_shop(buyer, *, shop="", more="", suppliers=("andes", "costa"), **of_bruma):
    """Both products cost us 9,000, so their floor is 13,388. A rival sells them at 11,900 and at 13,000.

    The first supplier lists both, by the case and in dollars. The second has only Bruma, singly and in pesos.
    """
    first, second = suppliers
    of_bruma = {"supplier": first, "order_quantity": 24, "units_sold": 10, **of_bruma}
    products = (
        make_product("A", "15037", "9000", title=BRUMA, gtin=gtin(1), **of_bruma),
        make_product("B", "15037", "9000", title=SAL, gtin=gtin(2), units_sold=731),
    )
    terms = ", freight_share = 0.05, duty_share = 0.06"
    market = buyer(*products, suppliers=suppliers, terms=terms, shop=shop, more=f"{BUYERS}\n{more}")
    send_first_list(market, name=first)
    market.send_list(
        f"C-1,{BRUMA},{gtin(1)},CLP,,7013,,,3 days", name=second, header=HEADER.replace("case price", "price")
    )
    market.on_sale(11900, BRUMA, 1, url="https://lila.example/bruma")
    market.on_sale(13000, SAL, 2, url="https://lila.example/sal")
    return market


def send_first_list(market, name="andes", bruma="96.00"):
    rows = (f"X-1,{BRUMA},{gtin(1)},USD,12,{bruma},84.00,2 cases,10 days", f"X-2,{SAL},{gtin(2)},USD,6,48.60,,,")
    market.send_list(*rows, name=name, header=HEADER.replace("48+", "From 4 cases"))


def rows_of(content, *, formulas=False):
    """Give the rows under the header of a workbook for a supplier, by their headers."""
    (sheet,) = load_workbook(io.BytesIO(content), data_only=not formulas).worksheets
    header, *rows = sheet.iter_rows(min_row=5, values_only=True)
    return [dict(zip(header, row, strict=True)) for row in rows if any(row)]


def numbers_in(text):
    return {Decimal(number) for number in re.findall(r"(?<![\w.])\d+(?:\.\d+)?(?![\w.])", text)}

import io

from openpyxl import Workbook

from pricedawn.catalog.products import read_catalog
from tests.support.clock import START


def read(content, currency="CLP", now=START, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_catalog(content, "catalog.csv", currency, now=now, **options)


def prices_of(catalog):
    return {product.sku: product.price and f"{product.price.normalize():f}" for product in catalog.products}


def places_of(catalog):
    return [(problem.row, problem.column) for problem in catalog.problems]


def listed(count, price=1000):
    return ("sku,title,price\n" + "".join(f"P{n},Bruma {n},{price}\n" for n in range(count))).encode()


def workbook(formats=None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell, number_format in (formats or {}).items():
            sheet[cell].number_format = number_format
    book.save(content := io.BytesIO())
    return content.getvalue()

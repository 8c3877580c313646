"""CPU time to read an invented catalogue, and to load it again unchanged.

Usage: python benchmarks/catalog.py [PRODUCTS]
"""

import argparse
import csv
import io
import resource
import tempfile
import time
from contextlib import closing
from pathlib import Path

from stdnum import ean
from xlsxwriter import Workbook

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.local.workspace import open_workspace

SETTINGS = """
shop = { name = "Aurora", catalog = "catalog", currency = "CLP" }
bot = { name = "AuroraBot", info_url = "https://aurora.example/bot" }
[sites]
"""


def rows(count):
    yield ["SKU", "Producto", "Marca", "EAN", "Precio", "Costo", "Stock"]
    for n in range(1, count + 1):
        body = f"952{n:09d}"
        price, cost = (f"${amount:,}".replace(",", ".") for amount in (9990 + n, 5000 + n))
        yield [f"P{n}", f"Bruma {n} EDP 50 ml", "Casa Lila", body + ean.calc_check_digit(body), price, cost, n % 40]


def as_csv(count):
    csv.writer(text := io.StringIO(), delimiter=";").writerows(rows(count))
    return text.getvalue().encode()


def as_xlsx(count):
    with Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows(count)):
            sheet.write_row(number, 0, row)
    return content.getvalue()


def main(count):
    for kind, write in {"CSV": as_csv, "xlsx": as_xlsx}.items():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "pricedawn.toml").write_text(SETTINGS)
            Path(folder, "catalog").write_bytes(write(count))
            context = open_workspace(Path(folder))
            with closing(context.store):
                for step in ("first", "unchanged"):
                    start = time.process_time()
                    products = len(load_catalog(context).products)
                    print(f"{kind}, {step}: {products:,} products in {time.process_time() - start:.2f} s")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("products", type=int, nargs="?", default=50_000)
    main(parser.parse_args().products)

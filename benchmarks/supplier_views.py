"""Time suppliers side by side, renegotiation and draft orders: their part of a morning, and their pages.

Usage: python -m benchmarks.supplier_views [--products N]

Each product has an offer at one rival and at two suppliers. Each page is asked for in a new process, on SQLite.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from benchmarks.morning import SETTINGS, apart, catalog_of
from benchmarks.report_sizes import fill, open_on
from benchmarks.stored_result import page, timed
from benchmarks.todo_page import editor_query
from pricedawn.jobs.buying.opportunities import find_opportunities
from pricedawn.jobs.morning.report import compare_with
from pricedawn.jobs.morning.rivals import read_rivals
from pricedawn.jobs.morning.stored_result import keep_result, result_inputs
from pricedawn.match.garbage_collection import seldom_collecting
from pricedawn.store import file_names
from tests.support.web import respond

_SITES = """[sites]
rival = "https://rival.example"
andes = { url = "https://andes.example", role = "supplier", freight_share = 0.05 }
costa = { url = "https://costa.example", role = "supplier" }
"""


@seldom_collecting(200_000)
def morning(folder, size):
    (folder / "pricedawn.toml").write_text(SETTINGS.partition("[sites]")[0] + _SITES)
    context = open_on(folder, 0)
    catalog = catalog_of(size)
    bought = {"supplier": "andes", "order_quantity": 24}
    products = tuple(replace(item, cost=round(item.price * Decimal("0.78"), 0), **bought) for item in catalog.products)
    catalog = replace(catalog, products=products)
    fill(context, products, rivals=3)
    inputs = result_inputs(context, catalog)
    comparisons = compare_with(context, catalog, read_rivals(context, products))
    started = time.process_time()
    found = find_opportunities(context, comparisons)
    losses = sum(1 for product in found.products if product.needed)
    print(f"All of buying, with {losses} losses: {time.process_time() - started:.1f} CPU-seconds", flush=True)
    started = time.process_time()
    keep_result(context, inputs, comparisons, opportunities=found, holds_until=None)
    megabytes = (folder / file_names.MORNING_RESULT).stat().st_size / 1e6
    print(f"Storing the whole result: {time.process_time() - started:.1f} CPU-seconds, {megabytes:.0f} MB", flush=True)


def start_a_draft(context):
    assert respond(context, "POST", "/draft-order", editor_query(context), body=b"do=suggest").status_code == 303


def measure(folder, size):
    apart(morning, folder, size)
    apart(timed, folder, "Suppliers side by side", page, "/suppliers")
    apart(timed, folder, "Renegotiation", page, "/renegotiate")
    apart(timed, folder, "A supplier's sheet", page, "/price-request", "supplier=andes")
    apart(timed, folder, "Starting a draft", start_a_draft)
    apart(timed, folder, "The draft", page, "/draft-order")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--products", type=int, default=50_000)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), parser.parse_args().products)

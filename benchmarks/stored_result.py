"""Time what reads the morning's stored result: the Doubts and Review pages, the comparison, and parts of it.

Usage: python -m benchmarks.stored_result [--products N]

Each product has an offer at three rivals. Of the offers 3% are in doubt, 3% wait for review, and a third are matched by
text. Each step runs in a new process, as on a function's first request, and the store is SQLite.
"""

import argparse
import csv
import resource
import tempfile
import time
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

from benchmarks.morning import SETTINGS, CountedStore, apart, catalog_of
from benchmarks.report_sizes import fill, open_on
from benchmarks.todo_page import editor_query
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.matching.products import offers_of_product, product_with_barcode
from pricedawn.jobs.morning.latest_result import ResultFilter, latest_result
from pricedawn.jobs.morning.report import compare_catalog, compare_with
from pricedawn.jobs.morning.rivals import read_rivals
from pricedawn.jobs.morning.stored_result import keep_result, result_inputs
from pricedawn.jobs.review.worklists import keep_worklists
from pricedawn.match.garbage_collection import seldom_collecting
from pricedawn.model.match import MatchKind, MatchMethod
from pricedawn.model.offer import Doubt
from pricedawn.model.opportunity import Opportunities, Opportunity, OpportunityKind
from pricedawn.settings.product_filter import ProductFilter
from pricedawn.store import file_names
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS
from tests.support.builders import gtin
from tests.support.web import respond

_COLUMNS = ("sku", "title", "brand", "category", "gtin", "price", "cost", "units_sold")


def prepare(folder, size):
    (folder / "pricedawn.toml").write_text(SETTINGS)
    with (folder / "catalog.csv").open("w", newline="", encoding="utf-8") as file:
        products = (replace(item, gtin=gtin(number)) for number, item in enumerate(catalog_of(size).products))
        rows = ([getattr(product, name) for name in _COLUMNS] for product in products)
        csv.writer(file).writerows([_COLUMNS, *rows])
    context = open_on(folder, 0)
    offers = fill(context, load_catalog(context).products, rivals=3)
    context.store.put(OFFERS, [replace(offer, doubts=(Doubt.SEVERAL_PRICES,)) for offer in offers[::33]])
    matches = list(context.store.scan(MATCHES))
    context.store.put(MATCHES, [replace(match, method=MatchMethod.TEXT, score=0.95) for match in matches[::3]])
    waiting = {"kind": MatchKind.SIMILAR, "method": MatchMethod.TEXT, "score": 0.7, "review": True}
    context.store.put(MATCHES, [replace(match, **waiting) for match in matches[1::33]])
    context.store.close()


@seldom_collecting(200_000)
def morning(context):
    """Do the part of a morning that stores its result. There is no supplier, so the opportunities are invented."""
    catalog = load_catalog(context)
    inputs = result_inputs(context, catalog)
    rivals = read_rivals(context, catalog.products)
    comparisons = compare_with(context, catalog, rivals)
    kind = OpportunityKind.CHEAPER_SUPPLY
    rows = [Opportunity(kind=kind, title=item.title, sku=item.sku, our_cost=item.cost) for item in catalog.products]
    found = Opportunities(shop="", day=context.today, currency="CLP", vat=Decimal(0), rows=tuple(rows))
    started = time.process_time()
    keep_result(context, inputs, comparisons, opportunities=found, holds_until=rivals.holds_until)
    keep_worklists(context, catalog.products, rivals)
    print(f"Storing the result and the lists: {time.process_time() - started:.1f} CPU-seconds", flush=True)


def comparison(context):
    compare_catalog(context, load_catalog(context))


def first_page(context):
    assert len(latest_result(context).comparisons(limit=100).items) == 100


def filtered_page(context):
    """Use a filter that has to look at every product."""
    result = latest_result(context)
    product = result.comparisons(limit=1).items[0].product
    rule = ProductFilter(category=(product.category,))
    wanted = ResultFilter(products=[rule], rivals=list(context.settings.sites))
    assert result.comparisons(wanted, limit=100).items


def by_sku_and_barcode(context):
    result = latest_result(context)
    product = result.comparisons(start=99, limit=1).items[0].product
    assert result.with_sku(product.sku) in result.with_barcode(product.gtin)
    assert offers_of_product(context, product_with_barcode(context.store, product.gtin))


def opportunities(context):
    assert latest_result(context).opportunities(limit=100).items


def page(context, path, query=""):
    assert respond(context, "GET", path, f"{editor_query(context)}&{query}").status_code == 200


def timed(folder, label, step, *arguments):
    context = open_on(folder, 0)
    if step is not morning:
        context.clock.shift += timedelta(hours=1)
    context = replace(context, store=CountedStore(context.store))
    started = time.process_time()
    step(context, *arguments)
    seconds = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{label}: {seconds:.2f} CPU-seconds, {peak:.0f} MiB, {context.store.calls.total()} calls", flush=True)


def measure(folder, size):
    apart(prepare, folder, size)
    apart(timed, folder, "Comparing and storing", morning)
    print(f"The stored result: {(folder / file_names.MORNING_RESULT).stat().st_size / 1e6:.1f} MB", flush=True)
    apart(timed, folder, "Doubts", page, "/doubts")
    apart(timed, folder, "Review", page, "/review")
    apart(timed, folder, "Review of text matches", page, "/review", "list=text-matches")
    apart(timed, folder, "The comparison, stored", comparison)
    apart(timed, folder, "A page of 100 comparisons", first_page)
    apart(timed, folder, "A filtered page", filtered_page)
    apart(timed, folder, "A product by SKU and by barcode, with its offers", by_sku_and_barcode)
    apart(timed, folder, "The sites' states", site_statuses)
    apart(timed, folder, "A page of 100 opportunities", opportunities)
    (folder / file_names.MORNING_RESULT).unlink()
    apart(timed, folder, "The comparison, worked out", comparison)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--products", type=int, default=50_000)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), parser.parse_args().products)

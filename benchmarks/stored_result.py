"""Time what reads the morning's stored result: the Doubts and Review pages, and the comparison.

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
from pathlib import Path

from benchmarks.morning import SETTINGS, CountedStore, apart, catalog_of
from benchmarks.report_sizes import fill, open_on
from benchmarks.todo_page import editor_query
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.morning.report import compare_catalog, make_report
from pricedawn.model.match import MatchKind, MatchMethod
from pricedawn.model.offer import Doubt
from pricedawn.store import file_names
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS
from tests.support.web import respond

_COLUMNS = ("sku", "title", "brand", "category", "gtin", "price", "cost", "units_sold")


def prepare(folder, size):
    (folder / "pricedawn.toml").write_text(SETTINGS)
    with (folder / "catalog.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ([getattr(product, name) for name in _COLUMNS] for product in catalog_of(size).products)
        csv.writer(file).writerows([_COLUMNS, *rows])
    context = open_on(folder, 0)
    offers = fill(context, load_catalog(context).products, rivals=3)
    context.store.put(OFFERS, [replace(offer, doubts=(Doubt.SEVERAL_PRICES,)) for offer in offers[::33]])
    matches = list(context.store.scan(MATCHES))
    context.store.put(MATCHES, [replace(match, method=MatchMethod.TEXT, score=0.95) for match in matches[::3]])
    waiting = {"kind": MatchKind.SIMILAR, "method": MatchMethod.TEXT, "score": 0.7, "review": True}
    context.store.put(MATCHES, [replace(match, **waiting) for match in matches[1::33]])
    context.store.close()


def morning(context):
    make_report(context, load_catalog(context))


def comparison(context):
    compare_catalog(context, load_catalog(context))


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
    print(f"{label}: {seconds:.1f} CPU-seconds, {peak:.0f} MiB, {context.store.calls.total()} calls", flush=True)


def measure(folder, size):
    apart(prepare, folder, size)
    apart(timed, folder, "The morning", morning)
    print(f"The stored comparisons: {(folder / file_names.MORNING_RESULT).stat().st_size / 1e6:.1f} MB", flush=True)
    apart(timed, folder, "Doubts", page, "/doubts")
    apart(timed, folder, "Review", page, "/review")
    apart(timed, folder, "Review of text matches", page, "/review", "list=text-matches")
    apart(timed, folder, "The comparison, stored", comparison)
    (folder / file_names.MORNING_RESULT).unlink()
    apart(timed, folder, "The comparison, worked out", comparison)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--products", type=int, default=50_000)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), parser.parse_args().products)

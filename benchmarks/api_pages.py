"""Time pages of the API, and its CSV files, for a large catalogue with a year of history.

Usage: python -m benchmarks.api_pages [--products N]

500 invented products, each with 4 of 12 rivals, are repeated under other SKUs. Each request is made twice in a new
process: the first reads the files and imports the API, as on a function's first request. The store is SQLite.
"""

import argparse
import resource
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from benchmarks.history_year import RIVALS_EACH, invent_history
from benchmarks.morning import apart
from benchmarks.report_sizes import fill
from benchmarks.stored_result import morning
from pricedawn.jobs.access.api_keys import create_key
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.history import market_files
from pricedawn.jobs.morning.result_file import result_file
from pricedawn.local.workspace import open_workspace
from pricedawn.store.tables.offers import OFFERS
from tests.support.builders import gtin
from tests.support.web import respond

INVENTED = 500
WATCHLISTS = '[watch.top]\ntag = "top"\n[watch.brand]\nbrand = "Brand 7"\n'
REQUESTS = [  # the key's watchlist, and the address
    (None, "comparison"),
    (None, "comparison?limit=250"),
    ("top", "comparison?limit=250&verdict=lose&rival=rival1"),
    (None, "prices-by-rival?limit=250"),
    (None, "products/AU-499"),
    ("top", f"barcodes/{gtin(20)}"),
    (None, "opportunities?limit=250"),
    (None, "sites"),
    (None, "history?limit=250"),
    (None, "history?limit=250&sku=AU-499&days=365"),
    ("brand", "history?limit=250&days=365"),
    (None, "changes?limit=250"),
    (None, "changes?limit=250&days=365&kind=dropped"),  # there is none, so each page reads as far as it may
    ("brand", "changes?limit=250"),
    ("brand", "changes?limit=250&days=365&kind=dropped"),
    (None, "changes?brand=nobody"),
    (None, "prices-by-rival.csv?part=1&parts=10"),
    (None, "comparison.csv?part=1&parts=10"),
    (None, "changes.csv?days=7&part=1&parts=10"),
]


def prepare(folder, size):
    invent_history(folder, INVENTED)
    with (folder / "pricedawn.toml").open("a") as settings:
        settings.write(WATCHLISTS)
    context = open_workspace(folder)
    offers = fill(context, load_catalog(context).products, rivals=RIVALS_EACH)
    context.store.put(OFFERS, [replace(offer, seen_at=context.clock.now()) for offer in offers])
    morning(context)
    repeat_result(context, size)
    repeat_history(context, size)
    context.store.close()


def repeat_result(context, size):
    file = result_file(context.files)
    result = file.read()
    times = size // INVENTED
    products = enumerate(result.products * times)
    opportunities = enumerate(result.opportunities * times)
    repeated = replace(
        result,
        products=[structs.replace(entry, sku=f"AU-{number}", gtin=gtin(number)) for number, entry in products],
        comparison_blocks=result.comparison_blocks * times,
        opportunities=[structs.replace(entry, sku=f"AU-{number}") for number, entry in opportunities],
        opportunity_blocks=result.opportunity_blocks * times,
    )
    file.write(repeated)


def repeat_history(context, size):
    register = market_files.register_file(context.files, "CLP")
    quarters = [market_files.quarter_file(context.files, "CLP", start) for start in register.read().quarters]
    for file in (register, *quarters):
        value = file.read()
        for name in value.FIELDS_BY_SKU:
            by_sku = getattr(value, name)
            by_sku |= {f"AU-{number}": by_sku[f"AU-{number % INVENTED}"] for number in range(size)}
        file.write(value)


def timed(folder, number, watchlist, address):
    context = open_workspace(folder)
    headers = {"Authorization": f"Bearer {create_key(context, f'key {number}', watchlist=watchlist)}"}
    path, _, query = address.partition("?")
    seconds = []
    for _ in range(2):
        started = time.process_time()
        response = respond(context, "GET", f"/api/v1/{path}", query, headers=headers)
        seconds.append(time.process_time() - started)
        assert response.status_code == 200, response.text
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{address}, for {watchlist or 'all'}: {seconds[0]:.2f} and then {seconds[1]:.2f} CPU-seconds,"
        f" {len(response.data) / 1000:.0f} KB, {peak:.0f} MiB",
        flush=True,
    )


def measure(folder, size):
    apart(prepare, folder, size)
    for number, (watchlist, address) in enumerate(REQUESTS):
        apart(timed, folder, number, watchlist, address)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--products", type=int, default=50_000)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch) / "shop", parser.parse_args().products)

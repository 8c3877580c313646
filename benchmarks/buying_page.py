"""Time the buying page with 50,000 products and as many opportunities.

Usage: python -m benchmarks.buying_page MARKET SUPPLIER FOLDER

A real morning is run on MARKET (see trusted_opportunities.py) in the new FOLDER. Its stored rows are then repeated,
each under a key of its own, and 1,000 are dismissed. The times are CPU-seconds on SQLite.
"""

import argparse
import time
import tomllib
from dataclasses import replace
from decimal import Decimal
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from lxml import html

from benchmarks.trusted_opportunities import first_night, open_market
from pricedawn.jobs.access.links import entry_link
from pricedawn.jobs.buying.answering import dismiss
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.morning.report import make_report
from pricedawn.jobs.morning.result_file import as_blocks, entry_of_opportunity, opportunities_at, result_file
from pricedawn.model.access import Role
from tests.support.web import BASE, respond

SIZE = 50_000


def enlarge(context):
    file = result_file(context.files)
    result = file.read()
    real = opportunities_at(result, range(len(result.opportunities)))
    rows = [
        replace(row, sku=row.sku and str(number), product_id=str(number))
        for number, row in enumerate(islice(cycle(real), SIZE))
    ]
    file.write(
        replace(
            result,
            products=list(islice(cycle(result.products), SIZE)),
            comparison_blocks=result.comparison_blocks * (SIZE // len(result.products) + 1),
            opportunities=[entry_of_opportunity(row) for row in rows],
            opportunity_blocks=as_blocks(rows),
        )
    )
    dismiss(context, rows[-1000:], by=None)


def timed(name, request):
    started = time.process_time()
    response = request()
    assert response.status_code in (200, 303), response.status_code
    print(f"{name}: {time.process_time() - started:.2f} s, {len(response.data) // 1000} kB", flush=True)
    return response


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("market", type=Path)
    parser.add_argument("supplier")
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    about = tomllib.loads((arguments.market / "market.toml").read_text("utf-8"))
    arguments.folder.mkdir(parents=True)
    context = open_market(
        arguments.folder,
        first_night(arguments.market),
        merchant=about["merchant"],
        supplier=arguments.supplier,
        currency=about["currency"],
        share=Decimal("0.65"),
        bare=False,
    )
    catalog = load_catalog(context)
    match_all(context, catalog.products, skip_rerank=True)
    make_report(context, catalog)
    enlarge(context)
    query = urlsplit(entry_link(context, BASE, Role.EDITOR)).query
    timed("first request of a process", lambda: respond(context, "GET", "/buying", query))
    page = timed("a page", lambda: respond(context, "GET", "/buying", query))
    timed("a search", lambda: respond(context, "GET", "/buying", f"{query}&q=yerba"))
    body = urlencode({"dismiss": html.fromstring(page.data).xpath("//button[@name='dismiss']/@value")[0]}).encode()
    timed("an answer", lambda: respond(context, "POST", "/buying", query, body=body))


if __name__ == "__main__":
    main()

"""Measure what watchlists' own reports add to a morning, in seconds of CPU.

Usage: python -m benchmarks.watchlist_reports [--products N]

Each product is matched at two rivals. Ten watchlists pick one of 120 categories each, and one picks all a rival sells.
"""

import argparse
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from benchmarks.morning import SETTINGS, catalog_of
from benchmarks.report_sizes import WEB, fill, open_on
from pricedawn.jobs.access.links import report_links
from pricedawn.jobs.morning.report import make_report
from pricedawn.jobs.watch import own_reports

TO = 'to = "reader@aurora.example"\n'
WATCHLISTS = "".join(f'[watch.part{number}]\ncategory = "Category {number}"\n{TO}' for number in range(10))
WATCHLISTS += f'[watch.rival]\nsite = "rival0"\n{TO}'


def measure(folder, size):
    (folder / "pricedawn.toml").write_text(WEB + WATCHLISTS + SETTINGS)
    catalog = catalog_of(size)
    context = open_on(folder, 0)
    fill(context, catalog.products, rivals=2)
    report_to_one = own_reports._report

    def timed(context, watchlist, *args, **options):
        began = time.process_time()
        delivery = report_to_one(context, watchlist, *args, **options)
        print(f"{watchlist.name}: {time.process_time() - began:.2f} s", flush=True)
        return delivery

    began = time.process_time()
    with patch.object(own_reports, "_report", timed):
        make_report(context, catalog, links=report_links(context))
    print(f"The whole morning: {time.process_time() - began:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--products", type=int, default=50_000)
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), parser.parse_args().products)

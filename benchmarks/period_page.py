"""Time each view and download of the History page, on a year of history.

Usage: python -m benchmarks.period_page FOLDER [--products N] [--only WORD]

FOLDER is filled by `history_year.py` on the first run, and reused. Each request is made in a new process, which reads
the history's files from disk. The time is CPU time, with the compiling of templates and without imports. A reply may
be as large as on AWS.
"""

import argparse
import resource
import time
from datetime import timedelta
from multiprocessing import get_context
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.history_year import invent_history
from pricedawn.aws.web import LAMBDA_BODY_BYTES
from pricedawn.jobs.access.links import entry_link
from pricedawn.local.workspace import open_workspace
from pricedawn.model.access import Role
from pricedawn.web.pages.period import VIEWS
from tests.support.web import BASE, respond

REQUESTS = (
    *(f"period?view={view}" for view in VIEWS),
    "period?rival=rival3",
    "period?category=Category+7",
    "period?view=changes&page=200",
    "period?view=product&sku=AU-7",
    "period-file?table=mornings&rival=rival3",
    "period-file?table=changes",
    "period-file?table=changes&rival=rival3",
    "period-file?table=history",
    "period-file?table=history&brand=Brand+7",
)


def time_request(folder, request):
    context = open_workspace(folder)
    page, _, query = request.partition("?")
    query += f"&from={context.today - timedelta(364)}&{urlsplit(entry_link(context, BASE, Role.READER)).query}"
    started = time.process_time()
    response = respond(context, "GET", f"/{page}", query, body_limit=LAMBDA_BODY_BYTES)
    seconds = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{request:42} {response.status_code} {seconds:6.2f} s {peak:5.0f} MiB {len(response.data) / 1e6:5.2f} MB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--products", type=int, default=3000)
    parser.add_argument("--only", default="", help="time only the requests that have this word")
    options = parser.parse_args()
    with get_context("fork").Pool(1, maxtasksperchild=1) as apart:
        if not options.folder.exists():
            apart.apply(invent_history, (options.folder, options.products))
        for request in REQUESTS:
            if options.only in request:
                print(apart.apply(time_request, (options.folder, request)), flush=True)

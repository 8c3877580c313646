"""`crawl` and `run`: a night on this machine."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from pricedawn.cli.commands.report import SkipRerank, run_report
from pricedawn.cli.output import warn
from pricedawn.cli.target import open_context

if TYPE_CHECKING:
    from pricedawn.jobs.context import Context

commands = typer.Typer()

_INTERRUPTED = 130


@commands.command(rich_help_panel="Every night")
def run(call: typer.Context, skip_rerank: SkipRerank = False) -> None:
    """Crawl, then report. A site that fails is named in the report, and is no error."""
    from pricedawn.jobs.catalog.loading import load_catalog

    context = open_context(call)
    if not context.settings.shop.catalog.startswith("site:"):
        load_catalog(context)  # with no catalogue at all, say so now and not after hours of crawling
    run_crawl(context)
    run_report(context, skip_rerank=skip_rerank)


@commands.command(rich_help_panel="Every night")
def crawl(call: typer.Context) -> None:
    """Fetch what is due, until done or max_minutes. Ctrl-C loses nothing."""
    run_crawl(open_context(call))


def run_crawl(context: "Context") -> None:
    from pricedawn.cli.progress import crawl_progress
    from pricedawn.cli.sites_view import print_sites
    from pricedawn.jobs.admin.status import all_paused, site_statuses
    from pricedawn.jobs.offers.price_lists import read_price_lists
    from pricedawn.local.night import LocalNight
    from pricedawn.local.process_crew import ProcessCrew

    read_price_lists(context)
    crew = ProcessCrew(Path(context.files.locate(".")), context.settings)
    with _stop_on_signal() as stop, crawl_progress(context) as refresh:
        LocalNight(context, stop, crew).run(refresh)
    print_sites(site_statuses(context), context.settings.shop.timezone)
    if all_paused(context.store):
        warn("The crawl is paused. `pricedawn resume` lets it go on.")
    if stop.is_set():
        warn("Stopped. All that was read is saved, and the next run goes on from here.")
        raise typer.Exit(_INTERRUPTED)


@contextmanager
def _stop_on_signal() -> Iterator[threading.Event]:
    """The first Ctrl-C lets requests in flight finish and saves. A second ends the process at once."""
    stop = threading.Event()

    def on_signal(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    before = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)

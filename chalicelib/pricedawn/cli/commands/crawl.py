"""`crawl` and `run`: a night on this machine."""

import gc
import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from pricedawn.cli.commands.report import SkipRerank, print_summary
from pricedawn.cli.output import warn
from pricedawn.cli.target import folder_of, open_context

if TYPE_CHECKING:
    from pricedawn.jobs.context import Context
    from pricedawn.local.process_crew import WorkerProcess

commands = typer.Typer()

_EXIT_AFTER_CTRL_C = 130


@commands.command(rich_help_panel="Every night")
def run(call: typer.Context, skip_rerank: SkipRerank = False) -> None:
    """Crawl, then report. A site that fails is named in the report, and is no error."""
    from pricedawn.local.disk import mailing_if_disk_fills

    with mailing_if_disk_fills(folder_of(call)), _idle_workers() as workers:
        run_and_print(open_context(call), skip_rerank=skip_rerank, workers=workers)


@commands.command(rich_help_panel="Every night")
def crawl(call: typer.Context) -> None:
    """Fetch what is due, until done or max_minutes. Ctrl-C loses nothing."""
    with _idle_workers() as workers:
        from pricedawn.local.run import run_crawl

        context = open_context(call).keeping_today()
        run_crawl(context, crawl=lambda: _crawl_with_progress(context, workers))


def run_and_print(
    context: "Context", *, skip_rerank: bool = False, workers: "list[WorkerProcess] | None" = None
) -> None:
    """Run a whole night, showing the crawl's progress and the report's summary."""
    from pricedawn.local.run import run_night

    context = context.keeping_today()
    summary = run_night(context, skip_rerank=skip_rerank, crawl=lambda: _crawl_with_progress(context, workers or []))
    print_summary(context, summary)


def _idle_workers() -> "AbstractContextManager[list[WorkerProcess]]":
    """Load the crawl's code, and fork the workers that share it."""
    gc.disable()  # loading makes many objects and no garbage
    try:
        import pricedawn.local.run  # noqa: F401  # with the catalogue's reader, which workers need too
        from pricedawn.local.process_crew import forked_workers
        from pricedawn.local.warm_up import warm_up

        warm_up()
        gc.freeze()  # or each fork's collector would go through all that is loaded, and so copy it
    finally:
        gc.enable()
    return forked_workers()


def _crawl_with_progress(context: "Context", workers: "list[WorkerProcess]") -> None:
    """Crawl in worker processes, and print each site's state. After Ctrl-C it ends the command."""
    from pricedawn.cli.progress import crawl_progress
    from pricedawn.cli.sites_view import print_sites
    from pricedawn.jobs.admin.status import all_paused, site_statuses
    from pricedawn.local.night import LocalNight
    from pricedawn.local.process_crew import ProcessCrew

    crew = ProcessCrew(Path(context.files.locate(".")), context.settings, workers)
    with _stop_on_signal() as stop, crawl_progress(context) as refresh:
        LocalNight(context, stop, crew).run(refresh)
    print_sites(site_statuses(context), context.settings.shop.timezone)
    if all_paused(context.store):
        warn("The crawl is paused. `pricedawn resume` lets it go on.")
    if stop.is_set():
        warn("Stopped. All that was read is saved, and the next run goes on from here.")
        raise typer.Exit(_EXIT_AFTER_CTRL_C)


@contextmanager
def _stop_on_signal() -> Iterator[threading.Event]:
    """Give an event that the first Ctrl-C sets, so that the crawl can save. A second ends the process at once."""
    stop = threading.Event()

    def on_signal(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    earlier_handlers = {}
    for number in (signal.SIGINT, signal.SIGTERM):
        earlier_handlers[number] = signal.signal(number, on_signal)
    try:
        yield stop
    finally:
        for number, handler in earlier_handlers.items():
            signal.signal(number, handler)

"""The daytime reads on one machine. Nothing here prints."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from pricedawn.jobs import pipeline
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.worker import Worker
from pricedawn.jobs.steps import Job
from pricedawn.jobs.watch.alert_delivery import AlertRun, deliver_alerts
from pricedawn.jobs.watch.due import pending_daytime_hosts
from pricedawn.jobs.watch.reading import read_queued_pages
from pricedawn.language.errors import UserError
from pricedawn.local.crew import LEASE_MARGIN, POLL_SECONDS
from pricedawn.local.liveness import runs_of
from pricedawn.local.run import run_steps
from pricedawn.model.host import Lease
from pricedawn.model.watch import LONGEST_CHECK
from pricedawn.store import file_names


class AlreadyWatching(Exception):
    """Another `pricedawn watch` is at work in this folder."""


def run_watch(context: Context, *, check_all: bool = False) -> AlertRun:
    """Check the watchlists that are due, and send their alerts and any that wait. Raises AlreadyWatching.

    `check_all` takes each watchlist that has `every_hours`, due or not.
    """
    alert_runs: list[AlertRun] = []
    context = context.keeping_today()
    with _only_watch(context):
        job = Job(
            context=context,
            catalog=cache(lambda: load_catalog(context)),
            crawl=lambda: _read_pages(context),
            check_all=check_all,
            on_alerts=alert_runs.append,
        )
        try:
            run_steps(pipeline.DAYTIME_STEPS, job)
        except UserError:
            deliver_alerts(context)  # those that wait need no catalogue
            raise
    return alert_runs[0] if alert_runs else deliver_alerts(context)


@contextmanager
def _only_watch(context: Context) -> Iterator[None]:
    lock = FileLock(Path(context.files.locate(file_names.WATCH_LOCK)), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise AlreadyWatching from None
    try:
        yield
    finally:
        lock.release()


def _read_pages(context: Context) -> None:
    """Try each host once. One that a night holds is not waited for: its pages come first in the next check."""
    runs = runs_of(context)
    deadline = context.clock.now() + LONGEST_CHECK
    with runs.announce() as run_name:
        lease = Lease(f"{run_name}/0", deadline + LEASE_MARGIN)
        worker = Worker(lease=lease, deadline=deadline, poll_seconds=POLL_SECONDS, is_alive=runs.is_alive)
        read_queued_pages(context, {pending.host for pending in pending_daytime_hosts(context)}, worker)

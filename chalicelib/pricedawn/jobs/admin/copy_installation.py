"""Copy one installation's store and kept files into another."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from pricedawn.jobs.admin.copy_store import Copied, copy_store
from pricedawn.jobs.admin.status import all_paused, set_paused
from pricedawn.jobs.context import Context, Files
from pricedawn.jobs.history.market_upkeep import copy_history
from pricedawn.jobs.history.trails import SiteTrails, load_trails, save_trails
from pricedawn.language.errors import UserError
from pricedawn.store import file_names
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS

_WORKERS_LEAVE_WITHIN = timedelta(minutes=3)


def copy_installation(
    source: Context, destination: Context, on_progress: Callable[[Copied], None] = lambda _: None
) -> tuple[Copied, int]:
    """Copy the store and the kept files, but not the settings or the catalogue. Also give how many files changed."""
    with _crawl_paused(destination):
        copied = copy_store(source.store, destination.store, destination.clock.now(), on_progress)
        files = sum(_copy_file(source.files, destination.files, name) for name in _files_to_copy(source.files))
        files += copy_history(source.files, destination.files, destination.today)
        for site in copied.merged_sites:  # the next morning makes these anew, with the days that were added
            kept = load_trails(destination.files, site)
            if kept.trails:
                save_trails(destination.files, site, SiteTrails(rates=kept.rates))
    return copied, files


def _files_to_copy(files: Files) -> Iterator[str]:
    left_out = (*file_names.NOT_COPIED, f"{file_names.MARKET_HISTORY}/")  # the history is copied whole
    for folder in file_names.KEPT_FOLDERS:
        for name in files.names(folder):
            if not name.startswith(left_out) and not name.endswith(".lock"):
                yield name


def _copy_file(source: Files, destination: Files, name: str) -> bool:
    """Copy a file unless the destination's is as new, or the same. Say whether it was written."""
    source_time = source.modified_at(name)
    destination_time = destination.modified_at(name)
    if not source_time or (destination_time and destination_time >= source_time):
        return False
    content = source.read(name)
    if content is None or (destination_time and destination.read(name) == content):
        return False
    destination.write(name, content)
    return True


@contextmanager
def _crawl_paused(context: Context) -> Iterator[None]:
    """Pause the crawl and wait for its workers to leave. One could write an item between our read and our write."""
    was_paused = all_paused(context.store)
    give_up_at = context.clock.now() + _WORKERS_LEAVE_WITHIN
    set_paused(context, True)
    try:
        while held_until := _end_of_last_lease(context):
            if context.clock.now() >= give_up_at:
                moment = f"{held_until:%Y-%m-%d %H:%M} UTC"
                raise UserError(f"A crawl holds the destination's hosts until {moment}. Copy again after that.")
            context.clock.sleep(2)
        yield
    finally:
        set_paused(context, was_paused)


def _end_of_last_lease(context: Context) -> datetime | None:
    """Give None when no worker holds a host."""
    ends = [record.lease.until for record in context.store.query(HOSTS, CONTROL) if record.lease]
    return max((end for end in ends if end > context.clock.now()), default=None)

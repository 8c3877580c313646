"""Copy one installation's store and kept files into another."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from pricedawn.jobs.admin.copy_store import Copied, copy_store
from pricedawn.jobs.admin.status import all_paused, set_paused
from pricedawn.jobs.context import Context, Files
from pricedawn.jobs.history.trails import SiteTrails, load_trails, save_trails
from pricedawn.language.errors import UserError
from pricedawn.store import file_names
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS

_WORKERS_LEAVE_WITHIN = timedelta(minutes=3)


def copy_installation(
    source: Context, destination: Context, on_progress: Callable[[Copied], None] = lambda _: None
) -> tuple[Copied, int]:
    """Also gives the number of files written. The settings and the catalogue are not its business."""
    with _kept_still(destination):
        copied = copy_store(source.store, destination.store, destination.clock.now(), on_progress)
        names = (name for folder in file_names.KEPT_FOLDERS for name in source.files.names(folder))
        wanted = (name for name in names if not name.startswith(file_names.NOT_COPIED) and not name.endswith(".lock"))
        files = sum(_copy_file(source.files, destination.files, name) for name in wanted)
        for site in copied.merged_sites:  # the next morning makes these anew, with the days that were added
            if (known := load_trails(destination.files, site)).trails:
                save_trails(destination.files, site, SiteTrails(rates=known.rates))
    return copied, files


def _copy_file(source: Files, destination: Files, name: str) -> bool:
    ours, theirs = source.modified_at(name), destination.modified_at(name)
    if not ours or (theirs and theirs >= ours):
        return False
    if (content := source.read(name)) is None or (theirs and destination.read(name) == content):
        return False
    destination.write(name, content)
    return True


@contextmanager
def _kept_still(context: Context) -> Iterator[None]:
    """A crawl could write an item between our reading and our writing it, so it is paused meanwhile."""
    was_paused, give_up = all_paused(context.store), context.clock.now() + _WORKERS_LEAVE_WITHIN
    set_paused(context, True)
    try:
        while ends := _leases_ending(context):
            if context.clock.now() >= give_up:
                raise UserError(f"A crawl holds the destination's hosts until {max(ends)} UTC. Copy again after that.")
            context.clock.sleep(2)
        yield
    finally:
        set_paused(context, was_paused)


def _leases_ending(context: Context) -> list[str]:
    leases = (record.lease for record in context.store.query(HOSTS, CONTROL))
    return [f"{lease.until:%Y-%m-%d %H:%M}" for lease in leases if lease and lease.until > context.clock.now()]

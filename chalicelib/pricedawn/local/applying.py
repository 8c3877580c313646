"""Write approved prices from this machine: in a command, or beside the web server."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pricedawn.jobs.context import Context
from pricedawn.jobs.pricing.apply_tasks import do_open_tasks
from pricedawn.jobs.pricing.applying import open_tasks
from pricedawn.local.liveness import runs_of

_LOOK_EVERY_SECONDS = 1
_SECONDS_AFTER_A_FAULT = 60

log = logging.getLogger(__name__)


def finish_open_tasks(context: Context) -> None:
    """Return once no task is open. If another run is writing, wait for it."""
    runs = runs_of(context)
    with runs.announce() as owner:
        while not do_open_tasks(context, owner=owner, is_alive=runs.is_alive):
            context.clock.sleep(_LOOK_EVERY_SECONDS)


@contextmanager
def tasks_in_background(current_context: Callable[[], Context]) -> Iterator[None]:
    """Do the tasks that the web pages open, while the block lasts. One that is cut short goes on at the next start."""
    stopped = threading.Event()

    def keep_looking() -> None:
        while not stopped.wait(_LOOK_EVERY_SECONDS):
            try:
                context = current_context()
                if open_tasks(context):
                    finish_open_tasks(context)
            except Exception as error:
                log.warning("Approved prices could not be written, and will be tried again: %r", error)
                stopped.wait(_SECONDS_AFTER_A_FAULT)

    threading.Thread(target=keep_looking, name="applying", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()

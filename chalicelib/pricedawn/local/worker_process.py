"""What a worker process does: run the tasks that come down its pipe."""

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from pricedawn.language.errors import UserError
from pricedawn.local.crew import ShardTask, TaskEnded, ThreadCrew
from pricedawn.local.workspace import open_workspace
from pricedawn.settings.root import Settings

_OBJECTS_BETWEEN_COLLECTIONS = 5000  # by Python's 700 it would go through each page's values while they are in use
# A thread gives way by itself at its next request. Python's 5 ms would cut into most pages, and wake all who wait.
_THREAD_TURN_SECONDS = 0.05


@dataclass(frozen=True)
class OpenOrder:
    """The first order of a worker that is put to use."""

    folder: Path
    settings: Settings


@dataclass(frozen=True)
class StopOrder:
    task_number: int


@dataclass(frozen=True)
class ExitOrder:
    """Stop every task, and end the process."""


WorkerOrder = OpenOrder | ShardTask | StopOrder | ExitOrder


class _ToParent(logging.Handler):
    """Sends warnings and results to the parent, which owns the terminal."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(logging.WARNING)
        self._connection = connection
        self._sending = threading.Lock()

    def emit(self, record: logging.LogRecord) -> None:
        self._send(record.getMessage())

    def task_ended(self, ended: TaskEnded) -> None:
        error = ended.error
        if error is not None and not isinstance(error, UserError | OSError):
            error = RuntimeError(repr(error))  # not every exception can be pickled
        self._send(TaskEnded(ended.number, error))

    def _send(self, message: TaskEnded | str) -> None:
        with self._sending, suppress(OSError):
            self._connection.send(message)


def serve(connection: Connection, inherited: Sequence[Connection]) -> None:
    """Open the folder that the parent names, and obey its orders until it says to exit.

    A fork holds copies of the parent's ends of the pipes. Left open, they would hide the parent's death.
    """
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)  # the parent gets these too, and says when to stop
    for parents_end in inherited:
        parents_end.close()
    to_parent = _ToParent(connection)
    logging.getLogger("pricedawn").handlers = [to_parent]
    order = _next_order(connection)
    if not isinstance(order, OpenOrder):
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    context = open_workspace(order.folder, settings=order.settings)
    with closing(context.store), closing(ThreadCrew(context, on_end=to_parent.task_ended)) as crew:
        _obey(connection, crew)


def _obey(connection: Connection, crew: ThreadCrew) -> None:
    while True:
        order = _next_order(connection)
        if isinstance(order, ShardTask):
            crew.start(order)
        elif isinstance(order, StopOrder):
            crew.stop(order.task_number)
        else:
            return


def _next_order(connection: Connection) -> WorkerOrder:
    try:
        order: WorkerOrder = connection.recv()
    except (EOFError, OSError):
        os._exit(1)  # the parent was killed: free the hosts for the next run at once
    return order

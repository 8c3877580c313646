"""What a worker process does: run the tasks that come down its pipe."""

import logging
import os
import signal
import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from pricedawn.language.errors import UserError
from pricedawn.local.crew import ShardTask, TaskEnded, ThreadCrew
from pricedawn.local.workspace import open_workspace
from pricedawn.settings.root import Settings


@dataclass(frozen=True)
class StopOrder:
    task_number: int


@dataclass(frozen=True)
class ExitOrder:
    """Stop every task, and end the process."""


WorkerOrder = ShardTask | StopOrder | ExitOrder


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


def serve(connection: Connection, folder: Path, settings: Settings) -> None:
    """Open the folder, and obey the parent's orders until it says to exit."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)  # the parent gets these too, and says when to stop
    to_parent = _ToParent(connection)
    logging.getLogger("pricedawn").addHandler(to_parent)
    context = open_workspace(folder, settings=settings)
    with closing(context.store), closing(ThreadCrew(context, on_end=to_parent.task_ended)) as crew:
        try:
            _obey(connection, crew)
        except (EOFError, OSError):
            os._exit(1)  # the parent was killed: free the hosts for the next run at once


def _obey(connection: Connection, crew: ThreadCrew) -> None:
    while True:
        order: WorkerOrder = connection.recv()
        if isinstance(order, ExitOrder):
            return
        if isinstance(order, StopOrder):
            crew.stop(order.task_number)
        else:
            crew.start(order)

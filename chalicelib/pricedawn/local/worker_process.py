"""What a worker process does: run the tasks that come down its pipe."""

import logging
import os
import signal
import threading
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from pricedawn.language.errors import UserError
from pricedawn.local.crew import Ended, ShardTask, ThreadCrew
from pricedawn.local.workspace import open_workspace
from pricedawn.settings.root import Settings


class _Pipe(logging.Handler):
    """Warnings and results go to the parent, which owns the terminal."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(logging.WARNING)
        self._connection, self._sending = connection, threading.Lock()

    def emit(self, record: logging.LogRecord) -> None:
        self._send(record.getMessage())

    def ended(self, ended: Ended) -> None:
        # Not every exception survives the trip between processes.
        error = ended.error
        portable = error if error is None or isinstance(error, UserError | OSError) else RuntimeError(repr(error))
        self._send(Ended(ended.number, portable))

    def _send(self, message: object) -> None:
        with self._sending, suppress(OSError):
            self._connection.send(message)


def serve(connection: Connection, folder: Path, settings: Settings) -> None:
    """A Task starts a shard, its number stops it, and None ends the process."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)  # the parent gets these too, and says when to stop
    pipe = _Pipe(connection)
    logging.getLogger("pricedawn").addHandler(pipe)
    context = open_workspace(folder, settings=settings)
    with closing(context.store), closing(ThreadCrew(context, on_end=pipe.ended)) as crew:
        try:
            while (order := connection.recv()) is not None:
                if isinstance(order, ShardTask):
                    crew.start(order)
                else:
                    crew.stop(order)
        except (EOFError, OSError):
            os._exit(1)  # the parent was killed: free the hosts for the next run at once

"""Workers as processes: they use every core, and one that dies takes nothing else with it."""

import logging
import multiprocessing
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from pricedawn.language.errors import UserError
from pricedawn.local.crew import ShardTask, TaskEnded
from pricedawn.local.pressure import MAX_WORKERS, cores
from pricedawn.local.worker_process import ExitOrder, OpenOrder, StopOrder, WorkerOrder, serve
from pricedawn.settings.root import Settings

log = logging.getLogger(__name__)

MAX_RESTARTS = 20


class WorkerProcess:
    """The parent's end of one worker. `worker_process.py` is the other end."""

    def __init__(self, *, fork_beside: "Sequence[WorkerProcess] | None" = None) -> None:
        """Start a new Python, or fork this one if the workers that were forked so far are given."""
        self.pipe, workers_end = multiprocessing.Pipe()
        self.process: BaseProcess
        if fork_beside is None:
            self.process = multiprocessing.get_context("spawn").Process(target=serve, args=(workers_end, ()))
        else:
            our_ends = [self.pipe, *(worker.pipe for worker in fork_beside)]
            self.process = multiprocessing.get_context("fork").Process(target=serve, args=(workers_end, our_ends))
        self.process.start()
        workers_end.close()
        self.tasks: dict[int, ShardTask] = {}  # by number

    @property
    def host_count(self) -> int:
        return sum(len(task.shard.hosts) for task in self.tasks.values())

    def send(self, order: WorkerOrder) -> None:
        with suppress(OSError):  # its death shows when we next read from it
            self.pipe.send(order)

    def end(self) -> None:
        """Have it save and exit, and wait for that."""
        self.send(ExitOrder())
        with suppress(EOFError, OSError):
            while True:
                self.pipe.recv()  # or it could block on a full pipe
        self.pipe.close()
        self.process.join()


@contextmanager
def forked_workers() -> Iterator[list[WorkerProcess]]:
    """Give idle workers that share what this process has loaded, which saves each about a second of starting.

    Call it before the store is opened: a fork would inherit its connection, and our locks. Where forking is unsafe
    the list is empty. Those that are still in the list at the end are ended.
    """
    workers: list[WorkerProcess] = []
    try:
        if sys.platform == "linux" and threading.active_count() == 1:
            for _ in range(_crew_size()):
                workers.append(WorkerProcess(fork_beside=workers))
        yield workers
    finally:
        for worker in workers:
            worker.end()


def _crew_size() -> int:
    return min(cores(), MAX_WORKERS)


class ProcessCrew:
    def __init__(self, folder: Path, settings: Settings, idle_workers: list[WorkerProcess]) -> None:
        """Workers are taken out of `idle_workers` while it has any, and then started anew."""
        self.size = _crew_size()
        self._idle_workers = idle_workers
        self.restarts = 0
        self._folder = folder
        self._settings = settings
        self._workers: list[WorkerProcess] = []  # started when first needed
        self._ended: deque[TaskEnded] = deque()

    def start(self, task: ShardTask, workers: int) -> None:
        for spare in self._workers[workers:]:
            if not spare.tasks:
                self._workers.remove(spare)
                spare.end()
        all_are_busy = all(worker.tasks for worker in self._workers)
        if all_are_busy and len(self._workers) < workers:
            added = self._idle_workers.pop() if self._idle_workers else WorkerProcess()
            added.send(OpenOrder(self._folder, self._settings))
            self._workers.append(added)
        idlest = min(self._workers[:workers], key=lambda worker: worker.host_count)
        idlest.tasks[task.number] = task
        idlest.send(task)

    def stop(self, number: int) -> None:
        for worker in self._workers:
            if number in worker.tasks:
                worker.send(StopOrder(number))

    def wait(self, seconds: float) -> TaskEnded | None:
        if not self._ended:
            ready_pipes = wait([worker.pipe for worker in self._workers], seconds)
            for worker in list(self._workers):  # a dead one leaves the list
                if worker.pipe in ready_pipes:
                    self._receive_from(worker)
        if not self._ended:
            return None
        return self._ended.popleft()

    def close(self) -> None:
        for worker in self._workers:  # all are told first, so that they save side by side
            worker.send(ExitOrder())
        for worker in self._workers:
            worker.end()

    def _receive_from(self, worker: WorkerProcess) -> None:
        """Take one message: the end of a task, or a warning to show."""
        try:
            message = worker.pipe.recv()
        except (EOFError, OSError):
            self._remove_dead(worker)
            return
        if isinstance(message, TaskEnded):
            del worker.tasks[message.number]
            self._ended.append(message)
        else:
            log.warning("%s", message)

    def _remove_dead(self, worker: WorkerProcess) -> None:
        """Count the dead worker's tasks as ended. Its leases died with it, so its hosts are simply handed out again."""
        self._workers.remove(worker)
        worker.end()
        self.restarts += 1
        if self.restarts > MAX_RESTARTS:
            raise UserError(f"Workers keep dying (exit code {worker.process.exitcode}). All that they saved is kept.")
        log.warning("A worker died (exit code %s). Another goes on from its last save.", worker.process.exitcode)
        self._ended.extend(TaskEnded(number) for number in worker.tasks)

"""Workers as processes: they use every core, and one that dies takes nothing else with it."""

import logging
import multiprocessing
from collections import deque
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path

from pricedawn.language.errors import UserError
from pricedawn.local.crew import ShardTask, TaskEnded
from pricedawn.local.pressure import MAX_WORKERS, cores
from pricedawn.local.worker_process import ExitOrder, StopOrder, WorkerOrder, serve
from pricedawn.settings.root import Settings

log = logging.getLogger(__name__)

MAX_RESTARTS = 20


class _WorkerProcess:
    """The parent's end of one worker. `worker_process.py` is the other end."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        spawn = multiprocessing.get_context("spawn")  # a fork would inherit the store's connection and our locks
        self.pipe, workers_end = spawn.Pipe()
        self.process = spawn.Process(target=serve, args=(workers_end, folder, settings))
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


class ProcessCrew:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self.size = min(cores(), MAX_WORKERS)
        self.restarts = 0
        self._folder = folder
        self._settings = settings
        self._workers: list[_WorkerProcess] = []  # started when first needed
        self._ended: deque[TaskEnded] = deque()

    def start(self, task: ShardTask, workers: int) -> None:
        for spare in self._workers[workers:]:
            if not spare.tasks:
                self._workers.remove(spare)
                spare.end()
        all_are_busy = all(worker.tasks for worker in self._workers)
        if all_are_busy and len(self._workers) < workers:
            self._workers.append(_WorkerProcess(self._folder, self._settings))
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

    def _receive_from(self, worker: _WorkerProcess) -> None:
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

    def _remove_dead(self, worker: _WorkerProcess) -> None:
        """Count the dead worker's tasks as ended. Its leases died with it, so its hosts are simply handed out again."""
        self._workers.remove(worker)
        worker.end()
        self.restarts += 1
        if self.restarts > MAX_RESTARTS:
            raise UserError(f"Workers keep dying (exit code {worker.process.exitcode}). All that they saved is kept.")
        log.warning("A worker died (exit code %s). Another goes on from its last save.", worker.process.exitcode)
        self._ended.extend(TaskEnded(number) for number in worker.tasks)

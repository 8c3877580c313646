"""Workers as processes: they use every core, and one that dies takes nothing else with it."""

import logging
import multiprocessing
from collections import deque
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path

from pricedawn.language.errors import UserError
from pricedawn.local.crew import Ended, ShardTask
from pricedawn.local.pressure import MAX_WORKERS, cores
from pricedawn.local.worker_process import serve
from pricedawn.settings.root import Settings

log = logging.getLogger(__name__)

MAX_RESTARTS = 20


class _Process:
    def __init__(self, folder: Path, settings: Settings) -> None:
        spawn = multiprocessing.get_context("spawn")  # a fork would inherit the store's connection and our locks
        self.pipe, theirs = spawn.Pipe()
        self.process = spawn.Process(target=serve, args=(theirs, folder, settings))
        self.process.start()
        theirs.close()
        self.hosts: dict[int, int] = {}  # by task

    def send(self, order: ShardTask | int | None) -> None:
        with suppress(OSError):  # its death shows when we next read from it
            self.pipe.send(order)

    def end(self) -> None:
        self.send(None)
        with suppress(EOFError, OSError):
            while True:
                self.pipe.recv()  # it must not block on a full pipe
        self.pipe.close()
        self.process.join()


class ProcessCrew:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self._folder, self._settings = folder, settings
        self.size, self.restarts = min(cores(), MAX_WORKERS), 0
        self._processes: list[_Process] = []  # started when first needed
        self._ended: deque[Ended] = deque()

    def start(self, task: ShardTask, workers: int) -> None:
        for spare in [each for each in self._processes[workers:] if not each.hosts]:
            self._processes.remove(spare)
            spare.end()
        if len(self._processes) < workers and all(each.hosts for each in self._processes):
            self._processes.append(_Process(self._folder, self._settings))
        idlest = min(self._processes[:workers], key=lambda each: sum(each.hosts.values()))
        idlest.hosts[task.number] = len(task.shard.hosts)
        idlest.send(task)

    def stop(self, number: int) -> None:
        for each in self._processes:
            if number in each.hosts:
                each.send(number)

    def wait(self, seconds: float) -> Ended | None:
        if not self._ended:
            ready = wait([each.pipe for each in self._processes], seconds)
            for each in [each for each in self._processes if each.pipe in ready]:
                self._hear(each)
        return self._ended.popleft() if self._ended else None

    def close(self) -> None:
        for each in self._processes:
            each.send(None)
        for each in self._processes:
            each.end()

    def _hear(self, worker: _Process) -> None:
        try:
            message = worker.pipe.recv()
        except (EOFError, OSError):
            self._bury(worker)
            return
        if isinstance(message, Ended):
            del worker.hosts[message.number]
            self._ended.append(message)
        else:
            log.warning("%s", message)

    def _bury(self, worker: _Process) -> None:
        """Its leases died with it, so its hosts are simply dispatched again."""
        self._processes.remove(worker)
        worker.end()
        self.restarts += 1
        if self.restarts > MAX_RESTARTS:
            raise UserError(f"Workers keep dying (exit code {worker.process.exitcode}). All that they saved is kept.")
        log.warning("A worker died (exit code %s). Another goes on from its last save.", worker.process.exitcode)
        self._ended.extend(Ended(number) for number in worker.hosts)

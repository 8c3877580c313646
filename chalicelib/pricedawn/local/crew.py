"""Workers for shards, and the simplest kind: threads of this process."""

import queue
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Protocol

from pricedawn.fetch.guard import Resolver, system_resolver
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.dispatch import Shard
from pricedawn.jobs.crawl.shard import crawl_shard
from pricedawn.jobs.crawl.worker import Worker
from pricedawn.local.liveness import runs_of
from pricedawn.model.host import Lease

_LEASE_MARGIN = timedelta(minutes=5)
_POLL_SECONDS = 2


@dataclass(frozen=True)
class ShardTask:
    number: int
    shard: Shard
    deadline: datetime


@dataclass(frozen=True)
class Ended:
    number: int
    error: Exception | None = None


class Crew(Protocol):
    size: int  # how many ways work is worth splitting
    restarts: int

    def start(self, task: ShardTask, workers: int) -> None:
        """Give it to one of the first `workers`."""

    def stop(self, number: int) -> None:
        """The task saves and ends soon."""

    def wait(self, seconds: float) -> Ended | None: ...

    def close(self) -> None: ...


class ThreadCrew:
    """It shares the caller's clock and resolver, which other processes could not."""

    size, restarts = 1, 0

    def __init__(
        self, context: Context, resolver: Resolver = system_resolver, on_end: Callable[[Ended], None] | None = None
    ) -> None:
        self._context, self._resolver = context, resolver
        self._ended: queue.SimpleQueue[Ended] = queue.SimpleQueue()
        self._on_end = on_end or self._ended.put
        self._runs, self._stack = runs_of(context), ExitStack()
        self._name = self._stack.enter_context(self._runs.announce())
        self._running: dict[int, tuple[threading.Thread, threading.Event]] = {}

    def start(self, task: ShardTask, workers: int = 1) -> None:
        worker = Worker(
            lease=Lease(f"{self._name}/{task.number}", task.deadline + _LEASE_MARGIN),
            deadline=task.deadline,
            poll_seconds=_POLL_SECONDS,
            is_alive=self._runs.is_alive,
            resolver=self._resolver,
        )
        thread = threading.Thread(target=self._work, args=(task, worker), daemon=True)
        self._running[task.number] = thread, worker.stop
        thread.start()

    def stop(self, number: int) -> None:
        if running := self._running.get(number):
            running[1].set()

    def wait(self, seconds: float) -> Ended | None:
        try:
            return self._ended.get(timeout=seconds)
        except queue.Empty:
            return None

    def close(self) -> None:
        running = list(self._running.values())
        for _, stop in running:
            stop.set()
        for thread, _ in running:
            thread.join()
        self._stack.close()

    def _work(self, task: ShardTask, worker: Worker) -> None:
        try:
            crawl_shard(self._context, task.shard, worker)
        except Exception as error:
            self._on_end(Ended(task.number, error))
        else:
            self._on_end(Ended(task.number))
        finally:
            del self._running[task.number]

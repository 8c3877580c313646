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

LEASE_MARGIN = timedelta(minutes=5)  # past the deadline, for the last request and a save
POLL_SECONDS = 2


@dataclass(frozen=True)
class ShardTask:
    number: int
    shard: Shard
    deadline: datetime


@dataclass(frozen=True)
class TaskEnded:
    """The news that the task with this number is over."""

    number: int
    error: Exception | None = None


class Crew(Protocol):
    """The workers of one crawl on this machine."""

    size: int  # how many ways work is worth splitting
    restarts: int  # workers that died and were replaced

    def start(self, task: ShardTask, workers: int) -> None:
        """Give the task to one of the first `workers`."""

    def stop(self, number: int) -> None:
        """Ask the task to save and end soon."""

    def wait(self, seconds: float) -> TaskEnded | None:
        """Wait up to that long for a task to end."""

    def close(self) -> None:
        """Stop every task, and wait until all have saved."""


@dataclass(frozen=True)
class _RunningTask:
    thread: threading.Thread
    stop: threading.Event


class ThreadCrew:
    """Runs each task on a thread. So it shares the caller's clock and resolver, which other processes could not."""

    size = 1
    restarts = 0

    def __init__(
        self, context: Context, resolver: Resolver = system_resolver, on_end: Callable[[TaskEnded], None] | None = None
    ) -> None:
        self._context = context
        self._resolver = resolver
        self._ended: queue.SimpleQueue[TaskEnded] = queue.SimpleQueue()
        self._on_end = on_end or self._ended.put
        self._runs = runs_of(context)
        self._until_closed = ExitStack()
        self._run_name = self._until_closed.enter_context(self._runs.announce())
        self._running: dict[int, _RunningTask] = {}  # by number

    def start(self, task: ShardTask, workers: int = 1) -> None:
        worker = Worker(
            lease=Lease(f"{self._run_name}/{task.number}", task.deadline + LEASE_MARGIN),
            deadline=task.deadline,
            poll_seconds=POLL_SECONDS,
            is_alive=self._runs.is_alive,
            resolver=self._resolver,
        )
        thread = threading.Thread(target=self._work, args=(task, worker), daemon=True)
        self._running[task.number] = _RunningTask(thread, worker.stop)
        thread.start()

    def stop(self, number: int) -> None:
        running = self._running.get(number)
        if running:
            running.stop.set()

    def wait(self, seconds: float) -> TaskEnded | None:
        try:
            return self._ended.get(timeout=seconds)
        except queue.Empty:
            return None

    def close(self) -> None:
        running = list(self._running.values())
        for task in running:
            task.stop.set()
        for task in running:
            task.thread.join()
        self._until_closed.close()

    def _work(self, task: ShardTask, worker: Worker) -> None:
        try:
            crawl_shard(self._context, task.shard, worker)
        except Exception as error:
            self._on_end(TaskEnded(task.number, error))
        else:
            self._on_end(TaskEnded(task.number))
        finally:
            del self._running[task.number]

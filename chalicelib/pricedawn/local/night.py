"""A night on one machine: dispatch shards to threads until nothing is due or the time is up."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from pricedawn.fetch.guard import Resolver, system_resolver
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.shard import crawl_shard
from pricedawn.jobs.crawl.worker import Worker
from pricedawn.jobs.dispatch import PendingHost, Round, Shard, pack, pending_hosts
from pricedawn.local.liveness import Runs
from pricedawn.model.host import Lease

MAX_HOSTS_AT_ONCE = 200
SHARD_TIME = timedelta(minutes=10)
LEASE_MARGIN = timedelta(minutes=5)
_POLL_SECONDS = 2
_TICK_SECONDS = 0.5


class LocalNight:
    def __init__(self, context: Context, stop: threading.Event | None = None, resolver: Resolver = system_resolver):
        self._context, self._resolver = context, resolver
        self._stop = stop or threading.Event()
        self._runs = Runs(Path(context.files.locate(".pricedawn/runs")))
        started = context.clock.now()
        self._round = Round(context.today, retry_before=started)
        self._end = started + timedelta(minutes=context.settings.crawl.max_minutes)
        self._running: set[Future[None]] = set()
        self._numbers = count()

    def run(self, on_tick: Callable[[], None] = lambda: None) -> None:
        """Hosts that another live run holds are waited for, so that the report that follows is whole."""
        self._context.store.expire(self._context.clock.now())
        with self._runs.announce() as name, ThreadPoolExecutor(MAX_HOSTS_AT_ONCE) as pool:
            try:
                while self._step(name, pool):
                    on_tick()
            except BaseException:
                self._stop.set()
                raise

    def _step(self, name: str, pool: Executor) -> bool:
        clock = self._context.clock
        ended = self._stop.is_set() or clock.now() >= self._end
        pending = [] if ended else pending_hosts(self._context, self._round)
        pending = [host for host in pending if host.ready_at < self._end]
        free = [host.host for host in pending if self._can_start(host, clock.now())]
        ours = sum(bool(host.lease and host.lease.owner.startswith(name)) for host in pending)
        for shard in pack(self._round, free[: max(MAX_HOSTS_AT_ONCE - ours, 0)]):
            self._start(name, shard, pool)
        if self._running:
            for finished in wait(self._running, _TICK_SECONDS, FIRST_COMPLETED).done:
                self._running.remove(finished)
                finished.result()
            return True
        if pending:
            clock.sleep(_TICK_SECONDS)
        return bool(pending)

    def _can_start(self, pending: PendingHost, now: datetime) -> bool:
        lease = pending.lease
        held = lease is not None and lease.until > now and self._runs.is_alive(lease.owner)
        return not held and pending.ready_at <= now

    def _start(self, name: str, shard: Shard, pool: Executor) -> None:
        deadline = min(self._context.clock.now() + SHARD_TIME, self._end)
        worker = Worker(
            lease=Lease(f"{name}/{next(self._numbers)}", deadline + LEASE_MARGIN),
            deadline=deadline,
            poll_seconds=_POLL_SECONDS,
            stop=self._stop,
            is_alive=self._runs.is_alive,
            resolver=self._resolver,
        )
        self._running.add(pool.submit(crawl_shard, self._context, shard, worker))

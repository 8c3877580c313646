"""A night on one machine: dispatch shards until nothing is due or the time is up."""

import logging
import math
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.dispatch import MAX_HOSTS_A_SHARD, PendingHost, Round, pack, pending_hosts
from pricedawn.local.crew import Crew, ShardTask, ThreadCrew
from pricedawn.local.liveness import runs_of
from pricedawn.local.pressure import MAX_HOSTS, Readings, next_host_limit, read_machine
from pricedawn.model.machine import CrewRecord
from pricedawn.store.tables.machine import CREW

log = logging.getLogger(__name__)

SHARD_TIME = timedelta(minutes=10)
_TICK_SECONDS = 0.5
_HOSTS_A_TICK = 25  # a look at every host costs more with each, so it is taken less often
_WEIGH_EVERY = timedelta(seconds=20)  # time for shed hosts to finish their requests and free their memory
_START_UP = timedelta(seconds=20)  # how long a worker may take to lease the hosts that it was given


class LocalNight:
    def __init__(
        self,
        context: Context,
        stop: threading.Event | None = None,
        crew: Crew | None = None,
        gauge: Callable[[Path], Readings] = read_machine,
    ) -> None:
        self._context, self._gauge = context, gauge
        self._stop, self._crew = stop or threading.Event(), crew or ThreadCrew(context)
        self._runs, self._numbers = runs_of(context), count()
        started = self._weigh_at = context.clock.now()
        self._round = Round(context.today, retry_before=started)
        self._end = started + timedelta(minutes=context.settings.crawl.max_minutes)
        self._tasks: dict[int, ShardTask] = {}
        self._given_at: dict[str, tuple[int, datetime]] = {}  # each host's latest task
        self._record = CrewRecord(run="", started_at=started, workers=self._crew.size, host_limit=MAX_HOSTS)

    def run(self, on_tick: Callable[[], None] = lambda: None) -> None:
        """Hosts that another live run holds are waited for, so that the report that follows is whole."""
        with self._runs.announce() as name, closing(self._crew):
            self._context.store.expire(self._context.clock.now())
            self._note(replace(self._record, run=name))
            while self._step():
                on_tick()

    def _step(self) -> bool:
        pending = [host for host in pending_hosts(self._context, self._round) if host.ready_at < self._end]
        now = self._context.clock.now()
        if now >= self._weigh_at:
            self._weigh(self._ours(pending))
        if self._stop.is_set() or now >= self._end or not self._record.host_limit:
            pending = []
            for number in self._tasks:
                self._crew.stop(number)
        free = [host.host for host in pending if self._can_start(host, now)]
        self._start(free[: max(self._record.host_limit - len(self._ours(pending)), 0)], now)
        if self._tasks:
            self._collect(ticks=1 + len(pending) // _HOSTS_A_TICK)
            return True
        if pending:
            self._context.clock.sleep(_TICK_SECONDS)
        return bool(pending)

    def _ours(self, pending: list[PendingHost]) -> list[int]:
        """The task of each host that we are at work on."""
        now = self._context.clock.now()
        given = ((host, *self._given_at[host.host]) for host in pending if host.host in self._given_at)
        return [number for host, number, at in given if number in self._tasks and (host.lease or now < at + _START_UP)]

    def _can_start(self, pending: PendingHost, now: datetime) -> bool:
        if pending.ready_at > now or self._ours([pending]):
            return False
        lease = pending.lease
        return lease is None or lease.until <= now or not self._runs.is_alive(lease.owner)

    def _start(self, hosts: list[str], now: datetime) -> None:
        size = min(math.ceil(len(hosts) / self._record.workers) or 1, MAX_HOSTS_A_SHARD)
        for shard in pack(self._round, hosts, size):
            task = ShardTask(next(self._numbers), shard, min(now + SHARD_TIME, self._end))
            self._tasks[task.number] = task
            self._given_at |= dict.fromkeys(shard.hosts, (task.number, now))
            self._crew.start(task, self._record.workers)

    def _collect(self, ticks: int) -> None:
        for _ in range(ticks):
            if ended := self._crew.wait(_TICK_SECONDS):
                del self._tasks[ended.number]
                if ended.error:
                    raise ended.error
            if ended or self._stop.is_set():
                break
        self._note(replace(self._record, restarts=self._crew.restarts))

    def _weigh(self, ours: list[int]) -> None:
        """Shed the newest tasks when the machine runs short. Their hosts go on when there is room."""
        self._weigh_at = self._context.clock.now() + _WEIGH_EVERY
        shortage = self._gauge(Path(self._context.files.locate("."))).shortage
        limit = next_host_limit(self._record.host_limit, len(ours), shortage)
        for number in set(sorted(ours)[limit:]):
            self._crew.stop(number)
        shed_for = self._record.shed_for
        if shortage and shortage not in shed_for:
            shed_for = (*shed_for, shortage)
            log.warning("%s", shortage.story)
        workers = 1 if shortage else self._crew.size
        self._note(replace(self._record, workers=workers, host_limit=limit, shortage=shortage, shed_for=shed_for))

    def _note(self, record: CrewRecord) -> None:
        if record != self._record:
            self._record = record
            self._context.store.put(CREW, [record])

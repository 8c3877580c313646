"""The crawl on one machine: hand shards to workers until nothing is due or the time is up."""

import logging
import math
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.dispatch import MAX_HOSTS_A_SHARD, PendingHost, Round, pack, pending_hosts
from pricedawn.jobs.pipeline import crawl_round
from pricedawn.local.crew import Crew, ShardTask, ThreadCrew
from pricedawn.local.liveness import runs_of
from pricedawn.local.pressure import MAX_HOSTS, SHORTAGE_WARNINGS, Readings, next_host_limit, read_machine
from pricedawn.model.machine import CrewRecord
from pricedawn.store.tables.machine import CREW

log = logging.getLogger(__name__)

SHARD_TIME = timedelta(minutes=10)
_TICK_SECONDS = 0.5
_HOSTS_A_TICK = 25  # looking for pending hosts costs more with each host, so it is done less often
_TICKS_WITH_NO_HOST_WAITING = 4  # a look then finds nothing to start, and a night has hours of them
_CHECK_MACHINE_EVERY = timedelta(seconds=20)  # time for shed hosts to finish their requests and free their memory
_TIME_TO_LEASE = timedelta(seconds=20)  # how long a worker may take to lease the hosts that it was given


@dataclass(frozen=True)
class _Assignment:
    """The latest task that a host was put in."""

    task_number: int
    given_at: datetime


class LocalNight:
    def __init__(
        self,
        context: Context,
        stop: threading.Event | None = None,
        crew: Crew | None = None,
        gauge: Callable[[Path], Readings] = read_machine,
    ) -> None:
        self._context = context
        self._stop = stop or threading.Event()
        self._crew = crew or ThreadCrew(context)
        self._gauge = gauge
        self._runs = runs_of(context)
        self._day = context.today
        self._began_at = context.clock.now()
        self._ends_at = self._began_at + timedelta(minutes=context.settings.crawl.max_minutes)
        self._check_machine_at = self._began_at
        self._task_numbers = count()
        self._running_tasks: set[int] = set()
        self._assignments: dict[str, _Assignment] = {}  # by host
        self._record = CrewRecord(run="", started_at=self._began_at, workers=self._crew.size, host_limit=MAX_HOSTS)

    def run(self, on_tick: Callable[[], None] = lambda: None) -> None:
        """Crawl all that is due. It waits for hosts that another live run holds, so that the next report is whole."""
        with self._runs.announce() as run_name, closing(self._crew):
            self._context.store.expire(self._context.clock.now())
            self._save(replace(self._record, run=run_name))
            while self._tick():
                on_tick()

    def _tick(self) -> bool:
        """Start the hosts that can start, and wait a moment. False when there is nothing left to wait for."""
        round_ = crawl_round(self._day, began_at=self._began_at, now=self._context.clock.now())
        pending = [host for host in pending_hosts(self._context, round_) if host.ready_at < self._ends_at]
        now = self._context.clock.now()
        if now >= self._check_machine_at:
            self._check_machine(pending, now)
        if self._stop.is_set() or now >= self._ends_at or not self._record.host_limit:
            pending = []
            for number in self._running_tasks:
                self._crew.stop(number)
        self._start_free_hosts(round_, pending, now)
        if self._running_tasks:
            ticks = 1 + len(pending) // _HOSTS_A_TICK
            if all(self._is_ours(host, now) for host in pending):
                ticks = max(ticks, _TICKS_WITH_NO_HOST_WAITING)
            self._wait_for_a_task(ticks)
            return True
        if pending:
            self._context.clock.sleep(_TICK_SECONDS)
        return bool(pending)

    def _is_ours(self, pending: PendingHost, now: datetime) -> bool:
        """Tell whether one of our tasks is at work on the host, or is about to lease it."""
        assignment = self._assignments.get(pending.host)
        if assignment is None or assignment.task_number not in self._running_tasks:
            return False
        return pending.lease is not None or now < assignment.given_at + _TIME_TO_LEASE

    def _can_start(self, pending: PendingHost, now: datetime) -> bool:
        if pending.ready_at > now or self._is_ours(pending, now):
            return False
        lease = pending.lease
        return lease is None or lease.until <= now or not self._runs.is_alive(lease.owner)

    def _start_free_hosts(self, round_: Round, pending: list[PendingHost], now: datetime) -> None:
        in_flight = sum(self._is_ours(host, now) for host in pending)
        room = max(self._record.host_limit - in_flight, 0)
        hosts = [host.host for host in pending if self._can_start(host, now)][:room]
        if not hosts:
            return
        shard_size = min(math.ceil(len(hosts) / self._record.workers), MAX_HOSTS_A_SHARD)
        deadline = min(now + SHARD_TIME, self._ends_at)
        for shard in pack(round_, hosts, shard_size):
            task = ShardTask(next(self._task_numbers), shard, deadline)
            self._running_tasks.add(task.number)
            for host in shard.hosts:
                self._assignments[host] = _Assignment(task.number, now)
            self._crew.start(task, self._record.workers)

    def _wait_for_a_task(self, ticks: int) -> None:
        """Wait until a task ends, a stop is asked for or the ticks have passed. Raises what the task raised."""
        for _ in range(ticks):
            ended = self._crew.wait(_TICK_SECONDS)
            if ended:
                self._running_tasks.remove(ended.number)
                if ended.error:
                    raise ended.error
            if ended or self._stop.is_set():
                break
        self._save(replace(self._record, restarts=self._crew.restarts))

    def _check_machine(self, pending: list[PendingHost], now: datetime) -> None:
        """Stop the newest tasks when the machine runs short. Their hosts go on when there is room."""
        self._check_machine_at = now + _CHECK_MACHINE_EVERY
        shortage = self._gauge(Path(self._context.files.locate("."))).shortage
        task_of_each_host = [self._assignments[host.host].task_number for host in pending if self._is_ours(host, now)]
        limit = next_host_limit(self._record.host_limit, len(task_of_each_host), shortage)
        for number in set(sorted(task_of_each_host)[limit:]):
            self._crew.stop(number)
        record = replace(self._record, workers=self._crew.size, host_limit=limit, shortage=shortage)
        if shortage:
            record = replace(record, workers=1)
            if shortage not in record.shed_for:
                log.warning("%s", SHORTAGE_WARNINGS[shortage])
                record = replace(record, shed_for=(*record.shed_for, shortage))
        self._save(record)

    def _save(self, record: CrewRecord) -> None:
        """Store what `status` shows of this run, if it has changed."""
        if record != self._record:
            self._record = record
            self._context.store.put(CREW, [record])

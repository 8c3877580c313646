"""The fetcher: crawl one shard, and watch meanwhile for a stop, a throttled table or too little memory."""

import logging
import math
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from pricedawn.aws.consumer import ClaimedJob, consume
from pricedawn.aws.fleet import Throttle
from pricedawn.aws.memory import MemoryGauge
from pricedawn.aws.telemetry import count
from pricedawn.aws.timetable import timetable
from pricedawn.jobs.crawl.dispatch import Shard, pack
from pricedawn.jobs.crawl.shard import crawl_shard
from pricedawn.jobs.crawl.worker import Worker
from pricedawn.jobs.watch.reading import read_queued_pages
from pricedawn.model.clock import Clock
from pricedawn.model.host import Lease
from pricedawn.model.job import JobOutcome
from pricedawn.store.protocol import StoreUnavailable

TICK_SECONDS = 1.0
LOOK_SECONDS = 15.0  # with the longest request and a save, a stop takes under two minutes
_SAVE_SECONDS = 30

log = logging.getLogger(__name__)


def handle(event: dict[str, Any], invocation: Any, clock: Clock | None = None) -> dict[str, Any]:
    if "probe" in event:  # invoked from a terminal, and not by the queue
        from pricedawn.aws import probing

        return probing.handle(str(event["probe"]), invocation, clock)
    gauge = MemoryGauge(int(invocation.memory_limit_in_mb))

    def crawl(claimed: ClaimedJob) -> JobOutcome:
        _WatchedShard(claimed, gauge).crawl()
        return JobOutcome()

    return consume("crawl", crawl, event=event, invocation=invocation, clock=clock)


class _WatchedShard:
    """Crawls a shard, and watches memory, the table and the throttle meanwhile.

    Its hosts are split between two workers, so that under strain one can be stopped while the other goes on.
    """

    def __init__(self, claimed: ClaimedJob, gauge: MemoryGauge) -> None:
        self._ticket = claimed.ticket
        self._deadline = claimed.deadline
        self._deployment = claimed.deployment
        self._context = claimed.deployment.context
        self._gauge = gauge
        self._throttle = Throttle(self._deployment.stack, self._context.store, self._context.clock)
        self._table_throttles_before = self._deployment.store.throttles
        self._halves: dict[Future[None], Worker] = {}
        self._has_shed = False
        self._must_record_strain = False

    def crawl(self) -> None:
        """Crawl the ticket's hosts, unless the fleet was stopped meanwhile. Outside the window it only reads by day."""
        hosts = self._ticket.hosts
        fleet = self._throttle.look()
        times = timetable(self._context.settings, fleet, self._context.clock.now())
        if fleet.stopped or not hosts:
            return
        halves = pack(times.round, hosts, math.ceil(len(hosts) / 2))
        deadline = min(self._deadline, times.closes) if times.is_open else self._deadline
        with ThreadPoolExecutor(len(halves)) as pool:
            for number, half in enumerate(halves):
                lease = Lease(f"{self._ticket.token}/{number}", self._ticket.until)
                worker = Worker(lease=lease, deadline=deadline, poll_seconds=_SAVE_SECONDS)
                self._halves[pool.submit(self._crawl_half, half, worker, is_night=times.is_open)] = worker
            try:
                self._watch_until_done()
            finally:
                self._stop_all()
        self._check_table()
        self._record_strain()
        for future in self._halves:
            future.result()  # raises what the half raised

    def _crawl_half(self, shard: Shard, worker: Worker, *, is_night: bool) -> None:
        try:
            if is_night:
                crawl_shard(self._context, shard, worker)
            read_queued_pages(self._context, shard.hosts, worker)
        except StoreUnavailable as error:
            if not self._table_has_throttled():
                raise
            log.warning("%s", error)  # a throttle is no failure: the next shard goes on from the last save

    def _watch_until_done(self) -> None:
        looked_at = time.monotonic()
        while wait(self._halves, TICK_SECONDS).not_done:
            self._check_table()
            self._check_memory()
            if time.monotonic() - looked_at >= LOOK_SECONDS:
                looked_at = time.monotonic()
                self._record_strain()
                self._check_for_a_stop()

    def _table_has_throttled(self) -> bool:
        return self._deployment.store.throttles > self._table_throttles_before

    def _check_table(self) -> None:
        if self._table_has_throttled():
            self._shed_half("DynamoDB is throttling")

    def _check_memory(self) -> None:
        if len(self._ticket.hosts) == 1:  # a lone host that was stopped for memory would never get on
            return
        if self._gauge.is_short():
            self._shed_half("Memory is short")
        if self._gauge.is_nearly_gone():
            self._stop_all()

    def _check_for_a_stop(self) -> None:
        with suppress(StoreUnavailable):
            if self._throttle.look().stopped:
                self._stop_all()

    def _shed_half(self, cause: str) -> None:
        """Stop all but one of the running halves, and have the dispatcher send less. It happens once a shard."""
        if self._has_shed:
            return
        self._has_shed = True
        self._must_record_strain = True
        running = [worker for future, worker in self._halves.items() if not future.done()]
        for worker in running[1:]:
            worker.stop.set()
        log.warning("%s, so hosts are handed back and the dispatcher will send less.", cause)
        count(self._deployment.stack, {"Sheddings": 1})
        self._record_strain()

    def _record_strain(self) -> None:
        """Store that we shed. A throttled table may refuse that too, so it is tried until it works."""
        if self._must_record_strain:
            with suppress(StoreUnavailable):
                self._throttle.note_strain()
                self._must_record_strain = False

    def _stop_all(self) -> None:
        for worker in self._halves.values():
            worker.stop.set()

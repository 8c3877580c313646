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
from pricedawn.aws.tickets import JobOutcome
from pricedawn.aws.timetable import timetable
from pricedawn.jobs.crawl.dispatch import Round, Shard, pack
from pricedawn.jobs.crawl.shard import crawl_shard
from pricedawn.jobs.crawl.worker import Worker
from pricedawn.model.clock import Clock
from pricedawn.model.host import Lease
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
    return consume("crawl", lambda turn: _Shift(turn, gauge).work(), event, invocation, clock)


class _Shift:
    """The shard runs as two halves, so that one can be shed while the other goes on."""

    def __init__(self, turn: ClaimedJob, gauge: MemoryGauge) -> None:
        self._turn, self._gauge, self._context = turn, gauge, turn.deployment.context
        self._throttle = Throttle(turn.deployment.stack, self._context.store, self._context.clock)
        self._throttles = turn.deployment.store.throttles
        self._running: dict[Future[None], Worker] = {}
        self._shed = self._strain_is_untold = False

    def work(self) -> JobOutcome:
        fleet, ticket = self._throttle.look(), self._turn.ticket
        times = timetable(self._context.settings, fleet, self._context.clock.now())
        if fleet.stopped or not times.is_open or not ticket.hosts:
            return JobOutcome()
        halves = pack(Round(times.day, times.retry_before), ticket.hosts, math.ceil(len(ticket.hosts) / 2))
        with ThreadPoolExecutor(len(halves)) as pool:
            for number, half in enumerate(halves):
                lease = Lease(f"{ticket.token}/{number}", ticket.until)
                deadline = min(self._turn.deadline, times.closes)
                worker = Worker(lease=lease, deadline=deadline, poll_seconds=_SAVE_SECONDS)
                self._running[pool.submit(self._crawl, half, worker)] = worker
            try:
                self._watch()
            finally:
                self._stop_all()
        self._mind_the_store()
        self._tell_strain()
        for crawl in self._running:
            crawl.result()
        return JobOutcome()

    def _crawl(self, shard: Shard, worker: Worker) -> None:
        try:
            crawl_shard(self._context, shard, worker)
        except StoreUnavailable as error:
            if self._turn.deployment.store.throttles == self._throttles:
                raise
            log.warning("%s", error)  # a throttle is no failure: the next shard goes on from the last save

    def _watch(self) -> None:
        looked_at = time.monotonic()
        while wait(self._running, TICK_SECONDS).not_done:
            self._mind_the_store()
            self._mind_memory()
            if time.monotonic() - looked_at >= LOOK_SECONDS:
                looked_at = time.monotonic()
                self._tell_strain()
                with suppress(StoreUnavailable):
                    if self._throttle.look().stopped:
                        self._stop_all()

    def _mind_the_store(self) -> None:
        if self._turn.deployment.store.throttles > self._throttles:
            self._shed_half("DynamoDB is throttling")

    def _mind_memory(self) -> None:
        if len(self._turn.ticket.hosts) > 1:  # a lone host has nothing to make room for, and would never get on
            if self._gauge.is_short():
                self._shed_half("Memory is short")
            if self._gauge.is_nearly_gone():
                self._stop_all()

    def _shed_half(self, cause: str) -> None:
        if self._shed:
            return
        self._shed = self._strain_is_untold = True
        for worker in [worker for crawl, worker in self._running.items() if not crawl.done()][1:]:
            worker.stop.set()
        log.warning("%s, so hosts are handed back and the dispatcher will send less.", cause)
        count(self._turn.deployment.stack, {"Sheddings": 1})
        self._tell_strain()

    def _tell_strain(self) -> None:
        if self._strain_is_untold:
            with suppress(StoreUnavailable):
                self._throttle.note_strain()
                self._strain_is_untold = False

    def _stop_all(self) -> None:
        for worker in self._running.values():
            worker.stop.set()

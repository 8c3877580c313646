"""The hosts that a worker holds. No two workers hold one host."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.worker import LeaseLost, Worker
from pricedawn.jobs.sites import host_delays
from pricedawn.model.host import HostRecord, Lease, Pace
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS


class HostBusy(Exception):
    pass


class HeldHost:
    def __init__(self, context: Context, lease: Lease, host: str, pace: Pace, setting: float) -> None:
        self._context, self._lease, self._host = context, lease, host
        self.pace, self.setting = pace, setting
        self.one_at_a_time = threading.Lock()
        self.users = 0
        self.follows_a_death = False  # its last holder never gave it back

    def verify(self) -> None:
        self._ours(self._context.store.get(HOSTS, CONTROL, self._host))
        if self._context.clock.now() >= self._lease.until:
            raise LeaseLost

    def save(self, release: bool = False) -> None:
        lease = None if release else self._lease
        self._context.store.update(
            HOSTS, CONTROL, self._host, lambda record: replace(self._ours(record), pace=self.pace, lease=lease)
        )

    def _ours(self, record: HostRecord | None) -> HostRecord:
        if not record or record.lease != self._lease:
            raise LeaseLost
        return record


class Leases:
    """Shared by a worker's threads, since two sites may share a host or a CDN."""

    def __init__(self, context: Context, worker: Worker) -> None:
        self._context, self._worker = context, worker
        self._delays = host_delays(context.settings)
        self._held: dict[str, HeldHost] = {}
        self._lock = threading.Lock()

    @contextmanager
    def hold(self, host: str) -> Iterator[HeldHost]:
        with self._lock:
            held = self._held[host] = self._held.get(host) or self._take(host)
            held.users += 1
        try:
            yield held
        finally:
            with self._lock:
                held.users -= 1
                if not held.users:
                    with suppress(LeaseLost):
                        self._held.pop(host).save(release=True)

    def _take(self, host: str) -> HeldHost:
        lease, now = self._worker.lease, self._context.clock.now()
        left_behind = False

        def take(record: HostRecord | None) -> HostRecord:
            nonlocal left_behind
            record = record or HostRecord(host=host)
            left_behind = record.lease is not None
            if not record.lease:
                return replace(record, lease=lease)
            if record.lease.until > now and self._worker.is_alive(record.lease.owner):
                raise HostBusy
            # The last holder never said when it last asked, so it may have been just now.
            return replace(record, lease=lease, pace=replace(record.pace, answered_at=now))

        record = self._context.store.update(HOSTS, CONTROL, host, take)
        setting = self._delays.get(host, self._context.settings.crawl.delay)
        held = HeldHost(self._context, lease, host, record.pace, setting)
        held.follows_a_death = left_behind
        return held

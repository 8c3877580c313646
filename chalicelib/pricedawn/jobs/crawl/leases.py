"""The hosts that a worker holds. No two workers hold one host."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from pricedawn.fetch.pace import believable
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.worker import LeaseLost, Worker
from pricedawn.jobs.sites import host_delays
from pricedawn.model.host import HostRecord, Lease, Pace
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS


class HostBusy(Exception):
    """Another worker holds the host."""


@dataclass(kw_only=True)
class HeldHost:
    """A host whose lease this worker has. Its pace changes in memory, and `save` stores it."""

    context: Context
    lease: Lease
    host: str
    pace: Pace
    setting: float  # the delay that the settings ask for, in seconds
    follows_a_death: bool  # its last holder never gave it back
    users: int = 0  # how many calls of `Leases.hold` are using it
    one_at_a_time: threading.Lock = field(default_factory=threading.Lock)  # for a request, or a change of pace

    def verify(self) -> None:
        """Raise `LeaseLost` unless the lease is still ours and has not run out."""
        self._if_ours(self.context.store.get(HOSTS, CONTROL, self.host))
        if self.context.clock.now() >= self.lease.until:
            raise LeaseLost

    def save(self) -> None:
        """Store the pace, and keep the lease."""
        self._store(self.lease)

    def release(self) -> None:
        """Store the pace, and give the lease back."""
        self._store(None)

    def _store(self, lease: Lease | None) -> None:
        def change(record: HostRecord | None) -> HostRecord:
            return replace(self._if_ours(record), pace=self.pace, lease=lease)

        self.context.store.update(HOSTS, CONTROL, self.host, change)

    def _if_ours(self, record: HostRecord | None) -> HostRecord:
        if not record or record.lease != self.lease:
            raise LeaseLost
        return record


class Leases:
    """A worker's leases. Its threads share them, since two sites may share a host or a CDN."""

    def __init__(self, context: Context, worker: Worker) -> None:
        self._context = context
        self._worker = worker
        self._delays = host_delays(context.settings)
        self._held: dict[str, HeldHost] = {}
        self._lock = threading.Lock()

    @contextmanager
    def hold(self, host: str) -> Iterator[HeldHost]:
        """Take the host's lease, or raise `HostBusy`. It is given back when its last user has done."""
        with self._lock:
            if host not in self._held:
                self._held[host] = self._take(host)
            held = self._held[host]
            held.users += 1
        try:
            yield held
        finally:
            with self._lock:
                held.users -= 1
                if not held.users:
                    del self._held[host]
                    with suppress(LeaseLost):
                        held.release()

    def _take(self, host: str) -> HeldHost:
        lease = self._worker.lease
        now = self._context.clock.now()
        follows_a_death = False

        def take(record: HostRecord | None) -> HostRecord:
            nonlocal follows_a_death
            record = record or HostRecord(host=host)
            record = replace(record, pace=believable(record.pace, now))
            follows_a_death = record.lease is not None
            if not record.lease:
                return replace(record, lease=lease)
            if record.lease.holds_at(now) and self._worker.is_alive(record.lease.owner):
                raise HostBusy
            # The last holder never said when it last asked, so it may have been just now.
            return replace(record, lease=lease, pace=replace(record.pace, answered_at=now))

        record = self._context.store.update(HOSTS, CONTROL, host, take)
        return HeldHost(
            context=self._context,
            lease=lease,
            host=host,
            pace=record.pace,
            setting=self._delays.get(host, self._context.settings.crawl.delay),
            follows_a_death=follows_a_death,
        )

"""Wait for a host's turn, or hand the site back when that is too far off."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pricedawn.fetch.errors import FetchFailed
from pricedawn.fetch.pace import ready_at
from pricedawn.jobs.crawl.leases import HeldHost, HostBusy, Leases
from pricedawn.jobs.crawl.worker import Later
from pricedawn.model.clock import Clock

_NAP_SECONDS = 0.5  # how soon a sleeping thread sees Ctrl-C
_PATIENCE_WITH_BUSY_HOST = timedelta(seconds=5)
_PATIENCE_WITH_OTHER_HOST = timedelta(minutes=15)


@dataclass(frozen=True, kw_only=True)
class HostTurn:
    """The client's `Hosts`, for one site."""

    home: str
    leases: Leases
    clock: Clock
    deadline: datetime
    checkpoint: Callable[[], None]  # raises when the site must be left

    @contextmanager
    def turn(self, host: str) -> Iterator[HeldHost]:
        with self._hold(host) as held, held.one_at_a_time:
            self._wait(host, held)
            yield held

    def set_crawl_delay(self, host: str, origin: str, delay: float) -> None:
        with self._hold(host) as held, held.one_at_a_time:
            if held.pace.crawl_delays.get(origin, 0) != delay:
                held.pace = replace(held.pace, crawl_delays={**held.pace.crawl_delays, origin: delay})
                held.save()

    @contextmanager
    def _hold(self, host: str) -> Iterator[HeldHost]:
        give_up = self.clock.now() + _PATIENCE_WITH_BUSY_HOST
        with ExitStack() as stack:
            while True:
                try:
                    held = stack.enter_context(self.leases.hold(host))
                    break
                except HostBusy:
                    if self.clock.now() >= give_up:
                        raise Later(give_up + _PATIENCE_WITH_BUSY_HOST) from None
                    self.checkpoint()
                    self.clock.sleep(_NAP_SECONDS)
            yield held

    def _wait(self, host: str, held: HeldHost) -> None:
        self.checkpoint()
        now = self.clock.now()
        ready = ready_at(held.pace, held.setting) or now
        paused = held.pace.paused_until is not None and held.pace.paused_until > now
        if host != self.home and (paused or ready > now + _PATIENCE_WITH_OTHER_HOST):
            raise FetchFailed("rate_limited", f"{host} is not to be asked before {ready:%Y-%m-%d %H:%M} UTC")
        if paused or ready >= self.deadline:
            raise Later(ready)
        while (left := (ready - self.clock.now()).total_seconds()) > 0:
            self.clock.sleep(min(left, _NAP_SECONDS))
            self.checkpoint()

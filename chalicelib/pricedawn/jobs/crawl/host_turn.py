"""Wait for a host's turn, or hand the site back when that is too far off."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pricedawn.fetch.errors import FetchFailed
from pricedawn.fetch.pace import is_paused, ready_at
from pricedawn.jobs.crawl.leases import HeldHost, HostBusy, Leases
from pricedawn.jobs.crawl.worker import Later
from pricedawn.language.problem import Problem
from pricedawn.model.clock import Clock

_NAP_SECONDS = 0.5  # how soon a sleeping thread sees Ctrl-C
_PATIENCE_WITH_BUSY_HOST = timedelta(seconds=5)
_PATIENCE_WITH_OTHER_HOST = timedelta(minutes=15)


@dataclass(frozen=True, kw_only=True)
class HostTurn:
    """Gives one site's client its turns at hosts. It is the `Hosts` of `fetch.manners`."""

    home: str  # the site's own host
    leases: Leases
    clock: Clock
    deadline: datetime
    checkpoint: Callable[[], None]  # raises when the site must be left

    @contextmanager
    def turn(self, host: str) -> Iterator[HeldHost]:
        """Wait until the host may be asked, and keep every other thread and worker from it meanwhile."""
        with self._hold(host) as held, held.one_at_a_time:
            self._wait_until_ready(host, held)
            yield held

    def set_crawl_delay(self, host: str, origin: str, delay: float) -> None:
        """Store the delay that the origin's robots.txt asks for, if it has changed."""
        with self._hold(host) as held, held.one_at_a_time:
            if held.pace.crawl_delays.get(origin, 0) != delay:
                held.pace = replace(held.pace, crawl_delays={**held.pace.crawl_delays, origin: delay})
                held.save()

    @contextmanager
    def _hold(self, host: str) -> Iterator[HeldHost]:
        """Hold the host's lease, waiting a little if another worker has it."""
        give_up_at = self.clock.now() + _PATIENCE_WITH_BUSY_HOST
        with ExitStack() as stack:
            held = None
            while held is None:
                try:
                    held = stack.enter_context(self.leases.hold(host))
                except HostBusy:
                    if self.clock.now() >= give_up_at:
                        raise Later(give_up_at + _PATIENCE_WITH_BUSY_HOST) from None
                    self.checkpoint()
                    self.clock.sleep(_NAP_SECONDS)
            yield held

    def _wait_until_ready(self, host: str, held: HeldHost) -> None:
        self.checkpoint()
        now = self.clock.now()
        ready = ready_at(held.pace, held.setting) or now
        paused = is_paused(held.pace, now)
        if host != self.home and (paused or ready > now + _PATIENCE_WITH_OTHER_HOST):
            problem = Problem.of("crawl.host_resting", host=host, moment=f"{ready:%Y-%m-%d %H:%M}")
            raise FetchFailed("rate_limited", problem)
        if paused or ready >= self.deadline:
            raise Later(ready)
        while now < ready:
            self.clock.sleep(min((ready - now).total_seconds(), _NAP_SECONDS))
            self.checkpoint()
            now = self.clock.now()

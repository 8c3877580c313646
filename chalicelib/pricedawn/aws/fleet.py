"""The throttle. The fetcher's reserved concurrency and the fleet's row say the same, and the later change counts."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from botocore.exceptions import ClientError

from pricedawn.aws.clients import AwsUnavailable, client, code_of, reaching
from pricedawn.aws.stack import StageNames
from pricedawn.model.clock import Clock, is_in_the_future
from pricedawn.model.fleet import Fleet
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.fleet import FLEET

_MAX_STRAIN = 5
_SAME_STRAIN_WITHIN = timedelta(minutes=1)  # fetchers that meet the same trouble count once
_STRAIN_EASES_AFTER = timedelta(minutes=30)
_LONGEST_DEPLOY = timedelta(hours=1)

log = logging.getLogger(__name__)


def following_reservation(fleet: Fleet, reserved: int | None, now: datetime) -> Fleet:
    """Bring the fleet's row in line with the fetcher's reserved concurrency, which the console may have changed."""
    if reserved == fleet.reserved:
        return fleet
    if reserved is None:
        if fleet.deploying_until and now < fleet.deploying_until:
            return fleet  # CloudFormation took the reservation away, and no person
        stopped = fleet.stopped and fleet.reserved != 0  # taking away a reservation of 0 starts the fleet
    else:
        stopped = reserved == 0
    return replace(_switched(fleet, now, stopped=stopped), reserved=reserved, size=reserved or fleet.size)


def without_future_times(fleet: Fleet, now: datetime) -> Fleet:
    """Drop the times that a clock set ahead wrote, which would hold back reports and alarms until they came."""

    def if_past(moment: datetime | None) -> datetime | None:
        if moment and is_in_the_future(moment, now):
            return None
        return moment

    return replace(
        fleet,
        since=if_past(fleet.since) or now,
        asked_at=if_past(fleet.asked_at),
        last_stopped_at=if_past(fleet.last_stopped_at),
        strained_at=if_past(fleet.strained_at),
        strain=fleet.strain if if_past(fleet.strained_at) else 0,
    )


def strain_of(fleet: Fleet, now: datetime) -> int:
    """Give how many times the dispatcher halves what it sends. Each calm half hour takes one away."""
    calm_for = now - (fleet.strained_at or now)
    return max(fleet.strain - calm_for // _STRAIN_EASES_AFTER, 0)


def _switched(fleet: Fleet, now: datetime, *, stopped: bool) -> Fleet:
    """Stop or start the fleet, and note the time if that is a change."""
    if stopped == fleet.stopped:
        return fleet
    return replace(fleet, stopped=stopped, last_stopped_at=now)


@dataclass(frozen=True)
class Throttle:
    stack: StageNames
    store: Store
    clock: Clock

    def stored(self) -> Fleet:
        """Give the fleet's row, without asking Lambda."""
        return self.store.get(FLEET, CONTROL, "fleet") or Fleet(since=self.clock.now())

    def look(self) -> Fleet:
        """Give the fleet, with any change from the console taken in."""
        try:
            reserved = self._reservation()
        except AwsUnavailable as error:
            log.warning("%s The last known concurrency holds.", error)
            return self.stored()
        now = self.clock.now()
        return self._change(lambda fleet: following_reservation(without_future_times(fleet, now), reserved, now))

    def stop(self) -> Fleet:
        self.look()  # so that `start` goes back to a size that was set in the console
        reserved = self._reserve(0)
        now = self.clock.now()
        return self._change(lambda fleet: replace(_switched(fleet, now, stopped=True), reserved=reserved))

    def start(self, size: int | None = None) -> Fleet:
        """Start the fleet at this size, or at the size that it had."""
        wanted = size or self.look().size
        reserved = self._reserve(wanted)
        now = self.clock.now()
        return self._change(lambda fleet: replace(_switched(fleet, now, stopped=False), size=wanted, reserved=reserved))

    def crawl_now(self) -> Fleet:
        """Open the crawl window again from this moment."""
        return self._change(lambda fleet: replace(fleet, asked_at=self.clock.now()))

    def note_strain(self) -> None:
        """Record that a fetcher had to shed hosts, so that the dispatcher sends half as much."""
        now = self.clock.now()

        def strained(fleet: Fleet) -> Fleet:
            if fleet.strained_at and now - fleet.strained_at < _SAME_STRAIN_WITHIN:
                return fleet
            return replace(fleet, strain=min(strain_of(fleet, now) + 1, _MAX_STRAIN), strained_at=now)

        self._change(strained)

    @contextmanager
    def kept_through_deploy(self) -> Iterator[None]:
        """Put the reservation back if CloudFormation drops it during the block. The template itself sets none."""
        self.look()
        self._change(lambda fleet: replace(fleet, deploying_until=self.clock.now() + _LONGEST_DEPLOY))
        try:
            yield
        finally:
            reserved = self.stored().reserved
            if reserved is not None and self._reservation() is None:
                self._reserve(reserved)
            self._change(lambda fleet: replace(fleet, deploying_until=None))

    @contextmanager
    def kept_for_new_stack(self) -> Iterator[None]:
        """Carry a retained table's reservation over to the stack that the block makes.

        The new fetcher has none at first, which must not pass for a start in the console.
        """
        before = self.stored().reserved
        self._change(lambda fleet: replace(fleet, reserved=None))
        yield
        if before is not None:
            reserved = self._reserve(before)
            self._change(lambda fleet: replace(fleet, reserved=reserved))

    def _change(self, how: Callable[[Fleet], Fleet]) -> Fleet:
        return self.store.update(FLEET, CONTROL, "fleet", lambda fleet: how(fleet or Fleet(since=self.clock.now())))

    def _reservation(self) -> int | None:
        with reaching(f"The concurrency of {self.stack.fetcher}"):
            found = client("lambda").get_function_concurrency(FunctionName=self.stack.fetcher)
        reserved: int | None = found.get("ReservedConcurrentExecutions")
        return reserved

    def _reserve(self, size: int) -> int | None:
        """Reserve the concurrency. None when the account has too little to reserve: the row alone then throttles."""
        name = self.stack.fetcher
        with reaching(f"The concurrency of {name}"):
            try:
                client("lambda").put_function_concurrency(FunctionName=name, ReservedConcurrentExecutions=size)
            except ClientError as error:
                if code_of(error) != "InvalidParameterValueException":
                    raise
                client("lambda").delete_function_concurrency(FunctionName=name)
                return None
        return size

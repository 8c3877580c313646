"""The throttle. The fetcher's reserved concurrency and the fleet's row say the same, and the later change counts."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from botocore.exceptions import ClientError

from pricedawn.aws.clients import AwsUnavailable, client, code_of, reaching
from pricedawn.aws.stack import StageNames
from pricedawn.model.clock import Clock
from pricedawn.model.fleet import Fleet
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.fleet import FLEET

_MAX_STRAIN = 5
_ONE_TROUBLE = timedelta(minutes=1)  # fetchers that meet the same throttle count once
_EASES_AFTER = timedelta(minutes=30)
_LONGEST_DEPLOY = timedelta(hours=1)

log = logging.getLogger(__name__)


def observed(fleet: Fleet, reserved: int | None, now: datetime) -> Fleet:
    """Follow a change made in the console. Taking a reservation of 0 away starts the fleet, unless a deploy did it."""
    if reserved == fleet.reserved or (reserved is None and now < (fleet.deploying_until or now)):
        return fleet
    stopped = reserved == 0 or (reserved is None and fleet.stopped and fleet.reserved != 0)
    return replace(_switched(fleet, stopped, now), reserved=reserved, size=reserved or fleet.size)


def strain_of(fleet: Fleet, now: datetime) -> int:
    return max(fleet.strain - (now - (fleet.strained_at or now)) // _EASES_AFTER, 0)


def _switched(fleet: Fleet, stopped: bool, now: datetime) -> Fleet:
    return fleet if stopped == fleet.stopped else replace(fleet, stopped=stopped, last_stopped_at=now)


@dataclass(frozen=True)
class Throttle:
    stack: StageNames
    store: Store
    clock: Clock

    def stored(self) -> Fleet:
        return self.store.get(FLEET, CONTROL, "fleet") or Fleet(since=self.clock.now())

    def look(self) -> Fleet:
        """The fleet, with any change from the console taken in."""
        try:
            reserved = self._reservation()
        except AwsUnavailable as error:
            log.warning("%s The last known concurrency holds.", error)
            return self.stored()
        return self._change(lambda fleet: observed(fleet, reserved, self.clock.now()))

    def stop(self) -> Fleet:
        self.look()  # so that `start` goes back to a size that was set in the console
        reserved = self._reserve(0)
        return self._change(lambda fleet: replace(_switched(fleet, True, self.clock.now()), reserved=reserved))

    def start(self, size: int | None = None) -> Fleet:
        wanted = size or self.look().size
        reserved, now = self._reserve(wanted), self.clock.now()
        return self._change(lambda fleet: replace(_switched(fleet, False, now), size=wanted, reserved=reserved))

    def crawl_now(self) -> Fleet:
        return self._change(lambda fleet: replace(fleet, asked_at=self.clock.now()))

    def note_strain(self) -> None:
        now = self.clock.now()

        def strained(fleet: Fleet) -> Fleet:
            if fleet.strained_at and now - fleet.strained_at < _ONE_TROUBLE:
                return fleet
            return replace(fleet, strain=min(strain_of(fleet, now) + 1, _MAX_STRAIN), strained_at=now)

        self._change(strained)

    @contextmanager
    def kept_through_deploy(self) -> Iterator[None]:
        """The template sets no concurrency. Should CloudFormation still drop the reservation, it is put back."""
        self.look()
        self._change(lambda fleet: replace(fleet, deploying_until=self.clock.now() + _LONGEST_DEPLOY))
        try:
            yield
        finally:
            if (reserved := self.stored().reserved) is not None and self._reservation() is None:
                self._reserve(reserved)
            self._change(lambda fleet: replace(fleet, deploying_until=None))

    @contextmanager
    def kept_for_new_stack(self) -> Iterator[None]:
        """On a retained table. The new fetcher has no reservation, which must not pass for a start in the console."""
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
        """None when the account has too little concurrency to reserve any. The row alone is then the throttle."""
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

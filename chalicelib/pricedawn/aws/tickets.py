"""Queued work, by its control rows. A message that is doubled, late or lost costs nothing."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pricedawn.model.clock import Clock
from pricedawn.model.fleet import Ticket
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.fleet import TICKETS

_LEFT_TO_THE_QUEUE = timedelta(minutes=15)  # SQS retries a failed message; after this the dispatcher sends a new one


@dataclass(frozen=True)
class JobOutcome:
    finished: bool = True  # otherwise the dispatcher sends it again
    result: str | None = None
    problem: str | None = None  # one that trying again would not solve


class _NotOurs(Exception):
    pass


@dataclass(frozen=True)
class Tickets:
    store: Store
    clock: Clock

    def all(self) -> dict[str, Ticket]:
        return {ticket.name: ticket for ticket in self.store.query(TICKETS, CONTROL)}

    def issue(
        self, name: str, patience: timedelta, *, hosts: tuple[str, ...] = (), stamp: str | None = None
    ) -> Ticket | None:
        """None when it is out already, or done."""
        now, token = self.clock.now(), uuid.uuid4().hex

        def issued(old: Ticket | None) -> Ticket:
            old = old or Ticket(name=name, until=now)
            if old.is_out(now) or (stamp and old.done == stamp):
                raise _NotOurs
            return replace(old, token=token, started=False, until=now + patience, hosts=hosts, stamp=stamp)

        return self._change(name, issued)

    def claim(self, name: str, token: str, until: datetime) -> Ticket | None:
        """None when another message has started it, or a newer one was sent in this one's place."""
        return self._if_waiting(name, token, lambda old: replace(old, started=True, until=until))

    def recall(self, ticket: Ticket) -> None:
        """Void its message, unless a function has started on it."""
        self._if_waiting(ticket.name, ticket.token, lambda old: replace(old, token=None, hosts=()))

    def hand_back(self, ticket: Ticket, outcome: JobOutcome) -> None:
        back = replace(ticket, token=None, started=False, hosts=(), problem=outcome.problem and outcome.problem[:500])
        self._end(ticket, replace(back, done=ticket.stamp, result=outcome.result) if outcome.finished else back)

    def fail(self, ticket: Ticket, problem: str) -> None:
        until = self.clock.now() + _LEFT_TO_THE_QUEUE
        self._end(ticket, replace(ticket, started=False, until=until, problem=problem[:500]))

    def _end(self, ticket: Ticket, ended: Ticket) -> None:
        def end(old: Ticket | None) -> Ticket:
            if not old or old.token != ticket.token:
                raise _NotOurs
            return ended

        self._change(ticket.name, end)

    def _if_waiting(self, name: str, token: str | None, how: Callable[[Ticket], Ticket]) -> Ticket | None:
        def change(old: Ticket | None) -> Ticket:
            if not old or old.token != token or old.started:
                raise _NotOurs
            return how(old)

        return self._change(name, change)

    def _change(self, name: str, how: Callable[[Ticket | None], Ticket]) -> Ticket | None:
        try:
            return self.store.update(TICKETS, CONTROL, name, how)
        except _NotOurs:
            return None

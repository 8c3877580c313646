"""Each queued job has a ticket, a row in the store. So a message that is doubled, late or lost costs nothing."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pricedawn.model.clock import Clock
from pricedawn.model.fleet import Ticket
from pricedawn.model.job import JobName, JobOutcome
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.fleet import TICKETS

_LEFT_TO_THE_QUEUE = timedelta(minutes=15)  # SQS retries a failed message; after this the dispatcher sends a new one
_LONGEST_PROBLEM = 500  # characters


class _LeaveTicket(Exception):
    """Raised inside an update, to leave the stored ticket as it is."""


@dataclass(frozen=True)
class Tickets:
    store: Store
    clock: Clock

    def all(self) -> dict[JobName, Ticket]:
        return {ticket.job: ticket for ticket in self.store.query(TICKETS, CONTROL)}

    def issue(
        self, job: JobName, starts_within: timedelta, *, hosts: tuple[str, ...] = (), stamp: str | None = None
    ) -> Ticket | None:
        """Give the job's ticket a new token. None when the job is out already, or is done for this stamp."""
        now = self.clock.now()
        token = uuid.uuid4().hex

        def issued(old: Ticket | None) -> Ticket:
            old = old or Ticket(name=str(job), until=now)
            if old.is_out(now) or (stamp and old.done == stamp):
                raise _LeaveTicket
            return replace(old, token=token, started=False, until=now + starts_within, hosts=hosts, stamp=stamp)

        return self._change(str(job), issued)

    def claim(self, name: str, token: str, until: datetime) -> Ticket | None:
        """Mark the ticket as started. None when another message has started it, or a newer one has replaced this."""
        return self._change_if_waiting(name, token, lambda old: replace(old, started=True, until=until))

    def recall(self, ticket: Ticket) -> None:
        """Void the ticket's message, unless a function has started on it."""
        self._change_if_waiting(ticket.name, ticket.token, lambda old: replace(old, token=None, hosts=()))

    def hand_back(self, ticket: Ticket, outcome: JobOutcome) -> None:
        """Record how the job ended. The dispatcher sends an unfinished one again."""
        problem = str(outcome.problem or "")[:_LONGEST_PROBLEM]
        ended = replace(ticket, token=None, started=False, hosts=(), problem=problem or None)
        if outcome.finished:
            ended = replace(ended, done=ticket.stamp, result=outcome.result)
        self._replace_if_still_ours(ticket, ended)

    def fail(self, ticket: Ticket, problem: str) -> None:
        """Record an error. The token stays valid, so that the queue's own retry can claim the ticket."""
        until = self.clock.now() + _LEFT_TO_THE_QUEUE
        failed = replace(ticket, started=False, until=until, problem=problem[:_LONGEST_PROBLEM])
        self._replace_if_still_ours(ticket, failed)

    def _replace_if_still_ours(self, ticket: Ticket, new: Ticket) -> None:
        def change(old: Ticket | None) -> Ticket:
            if not old or old.token != ticket.token:
                raise _LeaveTicket
            return new

        self._change(ticket.name, change)

    def _change_if_waiting(self, name: str, token: str | None, how: Callable[[Ticket], Ticket]) -> Ticket | None:
        def change(old: Ticket | None) -> Ticket:
            if not old or old.token != token or old.started:
                raise _LeaveTicket
            return how(old)

        return self._change(name, change)

    def _change(self, name: str, how: Callable[[Ticket | None], Ticket]) -> Ticket | None:
        try:
            return self.store.update(TICKETS, CONTROL, name, how)
        except _LeaveTicket:
            return None

"""The sole right to write to the shop. Two runs never have it at once, so no price is sent by both."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pricedawn.jobs.context import Context
from pricedawn.model.host import Lease
from pricedawn.model.ledger import WritingState
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.ledger import WRITING_STATE, WRITING_STATE_NAME

_LEASE = timedelta(minutes=5)  # renewed before each request, and longer than any request with the wait after it


class NotOurTurn(Exception):
    """Another run is writing to the shop."""


@dataclass(frozen=True)
class WritingTurn:
    context: Context
    owner: str

    def take(self, is_alive: Callable[[str], bool]) -> None:
        """Take the turn, or raise NotOurTurn while a living run has it."""

        def taken(state: WritingState | None) -> WritingState:
            state = state or WritingState()
            if state.lease and state.lease.holds_at(self.context.clock.now()) and is_alive(state.lease.owner):
                raise NotOurTurn
            return replace(state, lease=self._new_lease())

        self.context.store.update(WRITING_STATE, CONTROL, WRITING_STATE_NAME, taken)

    def renew(self) -> WritingState:
        """Keep the turn for longer. Raise NotOurTurn if it ran out and another run took it."""
        return self._change(lambda state: replace(state, lease=self._new_lease()))

    def pause_until(self, moment: datetime) -> None:
        """Remember, for later runs too, that the shop asked to be left alone."""
        self._change(lambda state: replace(state, paused_until=moment))

    def give_back(self) -> None:
        with suppress(NotOurTurn):
            self._change(lambda state: replace(state, lease=None))

    def _new_lease(self) -> Lease:
        return Lease(self.owner, self.context.clock.now() + _LEASE)

    def _change(self, how: Callable[[WritingState], WritingState]) -> WritingState:
        def if_ours(state: WritingState | None) -> WritingState:
            if not state or not state.lease or state.lease.owner != self.owner:
                raise NotOurTurn
            return how(state)

        return self.context.store.update(WRITING_STATE, CONTROL, WRITING_STATE_NAME, if_ours)

"""The sole right to write to the shop. Two runs never have it at once, so no price is sent by both."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pricedawn.jobs.context import Context
from pricedawn.model.host import Lease
from pricedawn.model.ledger import ShopWriter
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.ledger import SHOP_WRITER, SHOP_WRITER_NAME

_LEASE = timedelta(minutes=5)  # renewed before each request, and longer than any request with the wait after it


class NotOurTurn(Exception):
    """Another run is writing to the shop."""


@dataclass(frozen=True)
class WritingTurn:
    context: Context
    owner: str

    def take(self, is_alive: Callable[[str], bool]) -> None:
        """Take the turn, or raise NotOurTurn while a living run has it."""

        def taken(writer: ShopWriter | None) -> ShopWriter:
            writer = writer or ShopWriter()
            if writer.lease and writer.lease.holds_at(self.context.clock.now()) and is_alive(writer.lease.owner):
                raise NotOurTurn
            return replace(writer, lease=self._new_lease())

        self.context.store.update(SHOP_WRITER, CONTROL, SHOP_WRITER_NAME, taken)

    def renew(self) -> ShopWriter:
        """Keep the turn for longer. Raise NotOurTurn if it ran out and another run took it."""
        return self._change(lambda writer: replace(writer, lease=self._new_lease()))

    def pause_until(self, moment: datetime) -> None:
        """Remember, for later runs too, that the shop asked to be left alone."""
        self._change(lambda writer: replace(writer, paused_until=moment))

    def give_back(self) -> None:
        with suppress(NotOurTurn):
            self._change(lambda writer: replace(writer, lease=None))

    def _new_lease(self) -> Lease:
        return Lease(self.owner, self.context.clock.now() + _LEASE)

    def _change(self, how: Callable[[ShopWriter], ShopWriter]) -> ShopWriter:
        def if_ours(writer: ShopWriter | None) -> ShopWriter:
            if not writer or not writer.lease or writer.lease.owner != self.owner:
                raise NotOurTurn
            return how(writer)

        return self.context.store.update(SHOP_WRITER, CONTROL, SHOP_WRITER_NAME, if_ours)

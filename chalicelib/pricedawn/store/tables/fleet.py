"""The AWS runtime's own rows. Change them only through `Store.update`."""

from datetime import timedelta

from pricedawn.model.fleet import Fleet, Ticket
from pricedawn.store.table import CONTROL, Table

FLEET = Table("fleet", Fleet, lambda _: (CONTROL, "fleet"))
TICKETS = Table(
    "ticket", Ticket, lambda ticket: (CONTROL, ticket.name), expires=lambda ticket: ticket.until + timedelta(days=30)
)

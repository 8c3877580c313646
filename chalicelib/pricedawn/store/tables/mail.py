"""Which emails have gone out. Change these rows only through `Store.update`."""

from datetime import timedelta

from pricedawn.model.mail import MailRecord
from pricedawn.store.table import CONTROL, Table

MAIL = Table(
    "mail",
    MailRecord,
    lambda record: (CONTROL, record.name),
    expires=lambda record: record.claimed_at + timedelta(days=60),
)

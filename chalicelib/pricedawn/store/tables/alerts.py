"""Alerts that wait to be sent. Change an outbox only through `Store.update`."""

from datetime import timedelta

from pricedawn.model.alert import AlertPart, Outbox
from pricedawn.store.table import CONTROL, Table

OUTBOXES = Table("outbox", Outbox, lambda outbox: (CONTROL, outbox.name))
ALERT_PARTS = Table(
    "alert_part",
    AlertPart,
    lambda part: (part.alert_id, f"{part.number:05}"),
    expires=lambda part: part.made_at + timedelta(days=365),  # for those that a kill left behind
)

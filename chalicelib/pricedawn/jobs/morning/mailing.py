"""Address an email from the settings, and send it once."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from email.message import EmailMessage

from pricedawn.jobs.context import Context
from pricedawn.model.mail import Delivery, MailRecord
from pricedawn.report.message import Letter, build_message
from pricedawn.report.wording import Wording, wording_for
from pricedawn.settings.root import Settings
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.mail import MAIL

CLAIM_FOR = timedelta(minutes=10)
"""A run that claimed an email and said nothing for this long has died."""


class _ClaimRefused(Exception):
    """The email is not this run's to send. `delivery` says why."""

    def __init__(self, delivery: Delivery) -> None:
        self.delivery = delivery


def shop_wording(settings: Settings) -> Wording:
    """Give the language, currency, time zone and locale in which this shop's people read."""
    shop = settings.shop
    return wording_for(shop.language, shop.currency, timezone=shop.timezone, locale=settings.report.locale)


def address(context: Context, letter: Letter, to: Sequence[str]) -> EmailMessage:
    """Make the letter into a message. With no sender in the settings, it comes from its first recipient."""
    sender = context.settings.report.from_address or next(iter(to), None)
    return build_message(letter, sender=sender, to=to, now=context.clock.now())


def was_sent(context: Context, name: str) -> bool:
    record = context.store.get(MAIL, CONTROL, name)
    return bool(record and record.sent_at)


def send_once(context: Context, name: str, message: EmailMessage, *, resend: bool = False) -> Delivery:
    """Send the message unless it has gone out, or another run is sending it.

    `name` says which email this is, such as "morning:2030-03-04". A failure raises, and leaves it to be retried.
    """
    if "To" not in message:
        return Delivery.NO_RECIPIENTS
    if not context.send_mail:
        return Delivery.NO_SERVER
    try:
        claimed = _claim(context, name, resend=resend)
    except _ClaimRefused as refusal:
        return refusal.delivery
    try:
        context.send_mail(message)
    except BaseException:
        _release(context, claimed)
        raise
    sent = replace(claimed, claim=None, sent_at=context.clock.now())
    context.store.update(MAIL, CONTROL, name, lambda _: sent)
    return Delivery.SENT


def _claim(context: Context, name: str, *, resend: bool) -> MailRecord:
    """Record that this run is sending the email, or raise _ClaimRefused."""
    now = context.clock.now()
    token = uuid.uuid4().hex

    def claimed(record: MailRecord | None) -> MailRecord:
        if record is None:
            return MailRecord(name=name, claimed_at=now, claim=token)
        claimed_by_another = record.claim not in (None, token)
        if claimed_by_another and now - record.claimed_at < CLAIM_FOR:
            raise _ClaimRefused(Delivery.BEING_SENT)
        if record.sent_at and not resend:
            raise _ClaimRefused(Delivery.ALREADY_SENT)
        return replace(record, claimed_at=now, claim=token)

    return context.store.update(MAIL, CONTROL, name, claimed)


def _release(context: Context, ours: MailRecord) -> None:
    """Give up our claim, unless another run has taken the email over meanwhile."""

    def released(record: MailRecord | None) -> MailRecord:
        if record and record.claim != ours.claim:
            return record
        return replace(ours, claim=None)

    context.store.update(MAIL, CONTROL, ours.name, released)

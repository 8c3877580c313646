"""Address an email from the settings, and send it once."""

import uuid
from collections.abc import Callable, Sequence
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


class _NotOurs(Exception):
    def __init__(self, delivery: Delivery) -> None:
        self.delivery = delivery


def shop_wording(settings: Settings) -> Wording:
    return wording_for(settings.shop.language, settings.shop.currency, settings.shop.timezone, settings.report.locale)


def address(context: Context, letter: Letter, to: Sequence[str]) -> EmailMessage:
    sender = context.settings.report.from_address or next(iter(to), None)
    return build_message(letter, sender=sender, to=to, now=context.clock.now())


def was_sent(context: Context, name: str) -> bool:
    record = context.store.get(MAIL, CONTROL, name)
    return bool(record and record.sent_at)


def send_once(context: Context, name: str, message: EmailMessage, *, resend: bool = False) -> Delivery:
    """`name` says which email this is, such as "morning:2030-03-04". A failure raises, and leaves it to be retried."""
    if "To" not in message:
        return Delivery.NO_RECIPIENTS
    if not context.send_mail:
        return Delivery.NO_SERVER
    now, token = context.clock.now(), uuid.uuid4().hex

    def claim(record: MailRecord | None) -> MailRecord:
        if record and record.claim not in (None, token) and now - record.claimed_at < CLAIM_FOR:
            raise _NotOurs(Delivery.BEING_SENT)
        if record and record.sent_at and not resend:
            raise _NotOurs(Delivery.ALREADY_SENT)
        return MailRecord(name=name, claimed_at=now, claim=token, sent_at=record.sent_at if record else None)

    def change(how: Callable[[MailRecord | None], MailRecord]) -> MailRecord:
        return context.store.update(MAIL, CONTROL, name, how)

    try:
        ours = change(claim)
    except _NotOurs as refusal:
        return refusal.delivery
    try:
        context.send_mail(message)
    except BaseException:
        change(lambda record: record if record and record.claim != token else replace(ours, claim=None))
        raise
    change(lambda _: replace(ours, claim=None, sent_at=context.clock.now()))
    return Delivery.SENT

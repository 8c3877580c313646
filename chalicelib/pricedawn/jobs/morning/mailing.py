"""Address an email from the settings, and send it once."""

import copy
import logging
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from email.message import EmailMessage

from pricedawn.jobs.context import Context
from pricedawn.jobs.mail_refusals import ReadersRefused
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.clock import is_in_the_future
from pricedawn.model.mail import Delivery, MailRecord, claim_holds
from pricedawn.report.message import Letter, build_message
from pricedawn.report.wording import Wording, wording_for
from pricedawn.settings.root import Settings
from pricedawn.settings.watch import Watchlist
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.mail import MAIL

log = logging.getLogger(__name__)


class _ClaimRefused(Exception):
    """The email is not this run's to send. `delivery` says why."""

    def __init__(self, delivery: Delivery) -> None:
        self.delivery = delivery


def shop_wording(settings: Settings) -> Wording:
    """Give the language, currency, time zone and locale in which this shop's people read."""
    shop = settings.shop
    return wording_for(shop.language, shop.currency, timezone=shop.timezone, locale=settings.report.locale)


def watchlist_wording(settings: Settings, watchlist: Watchlist, currency: str | None = None) -> Wording:
    """Give the same for a watchlist's readers. The shop's locale holds only for the shop's language."""
    shop = settings.shop
    locale = settings.report.locale if watchlist.language == shop.language else None
    return wording_for(watchlist.language, currency or shop.currency, timezone=shop.timezone, locale=locale)


def address(context: Context, letter: Letter, to: Sequence[str]) -> EmailMessage:
    """Make the letter into a message. With no sender in the settings, it comes from its first recipient."""
    sender = context.settings.report.from_address or next(iter(to), None)
    return build_message(letter, sender=sender, to=to, now=context.clock.now())


def was_sent(context: Context, name: str) -> bool:
    """Tell whether the email has gone out, with no reader left to try again."""
    record = mail_record(context, name)
    return bool(record and record.sent_at and not record.deferred)


def mail_record(context: Context, name: str) -> MailRecord | None:
    record = context.store.get(MAIL, CONTROL, name)
    return record and _without_future_marks(record, context.clock.now())


def send_once(context: Context, name: str, message: EmailMessage, *, resend: bool = False) -> Delivery:
    """Send the message to the readers who don't have it yet, unless another run is sending it.

    `name` says which email this is, such as "morning:2030-03-04". A failure raises, and leaves it to be retried.
    `resend` sends it to every reader, and takes over from another run, which may have been killed.
    """
    if "To" not in message:
        return Delivery.NO_RECIPIENTS
    if not context.send_mail:
        return Delivery.NO_SERVER
    _forget_future_marks(context)
    try:
        claimed = _claim(context, name, resend=resend)
    except _ClaimRefused as refusal:
        return refusal.delivery
    only = () if resend else claimed.deferred
    tried = [reader.addr_spec for reader in message["To"].addresses if not only or reader.addr_spec in only]
    try:
        mailed_to, deferred = _deliver(context.send_mail, message, only)
    except ReadersRefused as refusal:
        _release(context, _with_refused(claimed, tried, not_refused=refusal.deferred))
        raise
    except BaseException:
        _release(context, claimed)
        raise
    sent = replace(claimed, claim=None, sent_at=context.clock.now(), mailed_to=mailed_to, deferred=deferred)
    sent = _with_refused(sent, tried, not_refused=(*mailed_to, *deferred))
    context.store.update(MAIL, CONTROL, name, lambda _: sent)
    if deferred:
        return Delivery.PARTLY_SENT
    if not mailed_to:  # those who were left have been refused for good, or are readers no longer
        return Delivery.ALREADY_SENT
    return Delivery.SENT


def send_weekly(context: Context, name: str, *, write: Callable[[], Letter], to: Sequence[str], file: str) -> Delivery:
    """Send this week's email. Until it has gone out, each morning writes it anew, and keeps it in `file`."""
    if was_sent(context, name):
        return Delivery.ALREADY_SENT
    message = address(context, write(), to)
    context.files.write(file, message.as_bytes())
    try:
        return send_once(context, name, message)
    except UserError as error:
        problem = Problem.of("weekly_email.not_mailed", file=context.files.locate(file), cause=error.problem)
        raise UserError(problem) from error


def in_own_copies(context: Context, copy_for: Callable[[str], Letter]) -> Context:
    """Give a context that sends each reader of a message a letter of their own, which `copy_for` writes."""
    send = context.send_mail
    if not send:
        return context

    def send_copies(message: EmailMessage) -> None:
        accepted: list[str] = []
        deferred: list[str] = []
        failures = []
        for reader in message["To"].addresses:
            own = build_message(
                copy_for(reader.addr_spec), sender=message["From"], to=[str(reader)], now=context.clock.now()
            )
            try:
                send(own)
                accepted.append(reader.addr_spec)
            except UserError as error:
                failures.append(error)
                deferred += error.deferred if isinstance(error, ReadersRefused) else [reader.addr_spec]
        if failures:
            causes = " ".join(dict.fromkeys(map(str, failures)))
            raise ReadersRefused(causes, accepted=accepted, deferred=deferred)

    return replace(context, send_mail=send_copies)


def _deliver(
    send: Callable[[EmailMessage], None], message: EmailMessage, only: Sequence[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Send to the readers in `only`, or to all if it is empty. Give the addresses reached, and those to try again."""
    readers = message["To"].addresses
    if only:
        readers = [reader for reader in readers if reader.addr_spec in only]
        if not readers:
            return (), ()
        message = copy.deepcopy(message)
        message.replace_header("To", readers)
    try:
        send(message)
    except ReadersRefused as refusal:
        if not refusal.accepted and not only:
            raise
        log.warning("%s", refusal)
        return refusal.accepted, refusal.deferred
    return tuple(reader.addr_spec for reader in readers), ()


def _with_refused(record: MailRecord, tried: Sequence[str], *, not_refused: Sequence[str]) -> MailRecord:
    """Note which of the addresses just tried were refused for good."""
    refused = {*record.refused, *tried} - set(not_refused)
    return replace(record, refused=tuple(sorted(refused)))


def _without_future_marks(record: MailRecord, now: datetime) -> MailRecord:
    """Drop a claim or a sending that is dated in the future: a clock that was set ahead wrote it."""
    if record.sent_at and is_in_the_future(record.sent_at, now):
        record = replace(record, sent_at=None, mailed_to=(), deferred=())
    if is_in_the_future(record.claimed_at, now):
        record = replace(record, claimed_at=now, claim=None)
    return record


def _forget_future_marks(context: Context) -> None:
    """Clear the future marks of every email now. Once their day has come, they could not be told from true ones."""
    now = context.clock.now()
    for record in context.store.query(MAIL, CONTROL):
        if _without_future_marks(record, now) != record:
            _clear_future_marks(context, record)


def _clear_future_marks(context: Context, seen: MailRecord) -> None:
    now = context.clock.now()
    context.store.update(MAIL, CONTROL, seen.name, lambda record: _without_future_marks(record or seen, now))


def _claim(context: Context, name: str, *, resend: bool) -> MailRecord:
    """Record that this run is sending the email, or raise _ClaimRefused."""
    now = context.clock.now()
    token = uuid.uuid4().hex

    def claimed(record: MailRecord | None) -> MailRecord:
        if record is None:
            return MailRecord(name=name, claimed_at=now, claim=token)
        if not resend:
            claimed_by_another = record.claim not in (None, token)
            if claimed_by_another and claim_holds(record.claimed_at, now):
                raise _ClaimRefused(Delivery.BEING_SENT)
            if record.sent_at and not record.deferred:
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

"""Send the alerts that wait in the outboxes, by email and to webhooks."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from pricedawn.fetch.guard import AddressGuard
from pricedawn.fetch.pace import asked_pause
from pricedawn.jobs.context import Context
from pricedawn.jobs.mail_refusals import ReadersRefused
from pricedawn.jobs.morning.mailing import address, watchlist_wording
from pricedawn.jobs.watch.outbox import (
    Failure,
    claim,
    due_outboxes,
    failure_of,
    load_lines,
    outboxes_with_alerts,
    record_failure,
    record_sent,
)
from pricedawn.jobs.watch.withdrawn_lines import lines_that_stand
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.alert import Alert, Channel, Outbox
from pricedawn.model.mail import mailbox_key
from pricedawn.report.alert_messages import alert_letter, signed_body, slack_body
from pricedawn.report.wording import Wording
from pricedawn.settings.watch import Watchlist
from pricedawn.store import file_names

_SECONDS_BETWEEN_POSTS = 1  # Slack takes no more
_LONGEST_CAUSE = 300  # characters of a mail server's answer

log = logging.getLogger(__name__)


@dataclass(kw_only=True)
class AlertRun:
    """What one run did. Each count is of messages, so an alert with two channels counts twice."""

    queued: int = 0
    sent: int = 0
    waiting: int = 0  # for the end of quiet hours, or for another try
    problems: list[str] = field(default_factory=list)  # in English
    files: list[str] = field(default_factory=list)  # emails that were written there, for want of a mail server


def deliver_alerts(context: Context, *, deadline: datetime | None = None) -> AlertRun:
    """Send every alert that is due. A channel that fails keeps its alerts, and holds no other channel back."""
    run = AlertRun()
    for watchlist, outbox in due_outboxes(context):
        _empty_outbox(context, watchlist, outbox, run=run, deadline=deadline)
    run.waiting = sum(len(outbox.waiting) for _, outbox in outboxes_with_alerts(context))
    return run


def send_alert(
    context: Context, watchlist: Watchlist, alert: Alert, *, channel: Channel, words: Wording, to: Sequence[str]
) -> Failure | None:
    """Make one attempt, and give its failure if it has one."""
    try:
        if channel is Channel.EMAIL:
            return _mail(context, watchlist, alert, words=words, to=to)
        return _post(context, watchlist, alert, words)
    except UserError as error:  # the mail server or the keeper of secrets; neither is told a webhook's address
        return Failure(problem=Problem.of("alert.not_sent", cause=str(error)[:_LONGEST_CAUSE]))
    except Exception as error:  # its text is left out, since it may quote a secret
        return Failure(problem=Problem.of("alert.own_fault", kind=type(error).__name__), is_about_the_message=True)


def email_file(context: Context, watchlist: Watchlist, alert: Alert) -> str:
    return file_names.alert_email(context.settings.calendar.day_of(alert.made_at), watchlist.key, alert.id)


def _empty_outbox(
    context: Context, watchlist: Watchlist, outbox: Outbox, *, run: AlertRun, deadline: datetime | None
) -> None:
    while deadline is None or context.clock.now() < deadline:
        claimed = claim(context, outbox)
        if not claimed:
            return
        failure = _send_first(context, watchlist, claimed, run)
        if failure:
            record_failure(context, claimed, failure)
            run.problems.append(str(failure_of(watchlist, outbox.channel, failure.problem)))
            return
        record_sent(context, claimed)
        if len(claimed.waiting) == 1:
            return
        if outbox.channel is Channel.WEBHOOK:
            context.clock.sleep(_SECONDS_BETWEEN_POSTS)


def _send_first(context: Context, watchlist: Watchlist, outbox: Outbox, run: AlertRun) -> Failure | None:
    """Send the first alert as the watchlist is now: it may have lost readers, or the right to see costs."""
    waiting = outbox.waiting[0]
    lines = lines_that_stand(context, load_lines(context.store, waiting.id), made_at=waiting.made_at)
    if not watchlist.show_costs:
        lines = tuple(replace(line, cost=None, margin=None) for line in lines)
    mailboxes = set(map(mailbox_key, waiting.to))
    readers = [reader for reader in watchlist.to if mailbox_key(reader) in mailboxes]
    is_email = outbox.channel is Channel.EMAIL
    if not lines or (is_email and not readers):
        why = "its readers have all left" if lines else "its prices no longer count, or it is a year old"
        log.warning('An alert of "%s" is dropped: %s.', watchlist.name, why)
        return None
    shop = context.settings.shop.name
    alert = Alert(id=waiting.id, shop=shop, watchlist=watchlist.name, made_at=waiting.made_at, lines=lines)
    words = watchlist_wording(context.settings, watchlist, waiting.currency)
    failure = send_alert(context, watchlist, alert, channel=outbox.channel, words=words, to=readers)
    if failure:
        return failure
    if is_email and not context.send_mail:
        run.files.append(email_file(context, watchlist, alert))
    else:
        run.sent += 1
    return None


def _mail(context: Context, watchlist: Watchlist, alert: Alert, *, words: Wording, to: Sequence[str]) -> Failure | None:
    message = address(context, alert_letter(alert, words), to)
    domain = message["From"].addresses[0].domain
    message.replace_header("Message-ID", f"<{alert.id}@{domain}>")  # so that a mailbox can tell a repeat
    if not context.send_mail:
        context.files.write(email_file(context, watchlist, alert), message.as_bytes())
        return None
    try:
        context.send_mail(message)
    except ReadersRefused as refusal:
        if refusal.accepted and not refusal.deferred:  # the others are refused for good
            log.warning("%s", refusal)
            return None
        problem = Problem.of("alert.not_sent", cause=str(refusal)[:_LONGEST_CAUSE])
        return Failure(problem=problem, readers_left=refusal.deferred or None, is_about_the_message=True)
    return None


def _post(context: Context, watchlist: Watchlist, alert: Alert, words: Wording) -> Failure | None:
    from pricedawn.fetch import webhook  # `requests` is slow to import, and most runs post nothing

    url = context.secrets.get(watchlist.webhook or "")
    if not url:
        return Failure(problem=Problem.of("alert.no_secret", name=watchlist.webhook))
    now = context.clock.now()
    headers = {"User-Agent": context.settings.bot.user_agent}
    if watchlist.webhook_key:
        secret = context.secrets.get(watchlist.webhook_key)
        if not secret:
            return Failure(problem=Problem.of("alert.no_secret", name=watchlist.webhook_key))
        key = webhook.signing_key(secret)
        if not key:
            return Failure(problem=Problem.of("alert.bad_key", name=watchlist.webhook_key))
        body = signed_body(alert, words)
        headers |= webhook.signature_headers(body, message_id=alert.id, now=now, key=key)
    else:
        body = slack_body(alert, words)
        headers["webhook-id"] = alert.id
    guard = AddressGuard(allow_private=context.settings.crawl.allow_private_addresses)
    try:
        webhook.post_json(url.strip(), body, headers=headers, guard=guard)
    except webhook.WebhookFailed as error:
        return Failure(
            problem=error.problem,
            asked_pause=asked_pause(error.retry_after, now) if error.retry_after else timedelta(),
            is_gone=error.is_gone,
            is_about_the_message=error.is_about_the_message,
        )
    return None

"""How an editor gets a link that can edit: by email, and only to an address in the settings."""

import logging
from urllib.parse import urlencode

from werkzeug import Response

from pricedawn.jobs.access.links import entry_link, expiry, public_address
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.mailing import send_once
from pricedawn.model.access import LinkGrant, Role
from pricedawn.model.address import digest
from pricedawn.model.mail import mailbox_key
from pricedawn.report.message import Letter, build_message
from pricedawn.web.call import PageCall
from pricedawn.web.rendering import render
from pricedawn.web.watchlist_address import picks_query

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_EMAILS = 15 * 60


def show(call: PageCall) -> Response:
    return call.page("access.html", can_mail=_can_mail(call.context), picks=picks_query(call))


def act(call: PageCall) -> Response:
    """Mail a link if the typed address is an editor's. The answer is always the same, so it tells nobody who is."""
    if not _can_mail(call.context):
        return show(call)
    typed = call.field("email").strip().casefold()
    for editor in call.context.settings.web.editors:
        if mailbox_key(editor) == typed:
            _mail_link_quietly(call, editor)
    return call.redirect("access", next=call.query("next"), done="mailed", **picks_query(call))


def expired(call: PageCall, grant: LinkGrant) -> Response:
    """Say that the link has expired. An editor's old link opens nothing, but can have a new one sent to its owner."""
    if not grant.editor or not _can_mail(call.context):
        return call.page("expired.html", 410, grant=grant, renewable=False)
    if call.request.method == "POST" and call.here == "access":
        _mail_link(call, grant.editor)
        return call.notice(200, "renewed")
    return call.page("expired.html", 410, grant=grant, renewable=True)


def _can_mail(context: Context) -> bool:
    settings = context.settings
    return bool(settings.web.editors and settings.report.to and context.send_mail and public_address(context))


def _mail_link_quietly(call: PageCall, editor: str) -> None:
    """Only log a failure. An error page would tell whoever typed the address that it is an editor's."""
    try:
        _mail_link(call, editor)
    except Exception as error:
        log.warning("An editor's link could not be mailed. %s", error)


def _mail_link(call: PageCall, editor: str) -> None:
    """Send the editor a new link, unless one went out in this quarter of an hour."""
    context = call.context
    now = context.clock.now()
    sender = context.settings.report.from_address
    message = build_message(_letter(call, editor), sender=sender, to=[editor], now=now)
    period = int(now.timestamp()) // _SECONDS_BETWEEN_EMAILS
    send_once(context, f"editor-link:{digest(editor)}:{period}", message)


def _letter(call: PageCall, editor: str) -> Letter:
    context = call.context
    words = call.words
    page = call.query("next") if call.query("next") in ("todo", "watchlist") else None
    link = entry_link(context, public_address(context) or "", Role.EDITOR, editor=editor, page=page)
    if page == "watchlist" and picks_query(call):
        link += f"&{urlencode(picks_query(call))}"
    subject = words("letter.subject", shop=context.settings.shop.name)
    caution = words("frame.editor_until", moment=words.moment(expiry(context, Role.EDITOR)))
    return Letter(
        subject=subject,
        text="\n\n".join((words("letter.text"), link, caution, words("letter.unasked"))),
        html=render("letter.html", words, subject=subject, link=link, caution=caution),
    )

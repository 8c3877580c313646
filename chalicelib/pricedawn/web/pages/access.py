"""How an editor gets a link that can edit: by email, and only to an address in the settings."""

from email.utils import parseaddr

from pricedawn.jobs.access.links import entry_link, expiry, public_address
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.mailing import send_once
from pricedawn.model.access import LinkGrant, Role
from pricedawn.model.address import digest
from pricedawn.report.message import Letter, build_message
from pricedawn.web.call import PageCall
from pricedawn.web.messages import Response
from pricedawn.web.rendering import render

_SECONDS_BETWEEN_EMAILS = 15 * 60


def show(call: PageCall) -> Response:
    return call.page("access.html", can_mail=_can_mail(call.context))


def act(call: PageCall) -> Response:
    """The answer is the same for any address, so that it tells nobody who the editors are."""
    if not _can_mail(call.context):
        return show(call)
    asked = call.form["email"].strip().casefold()
    for editor in call.context.settings.web.editors:
        if parseaddr(editor)[1].casefold() == asked:
            _mail_link(call, editor)
    return call.redirect("access", done="mailed")


def expired(call: PageCall, grant: LinkGrant) -> Response:
    """An editor's old link opens nothing, but can have a new one sent to its owner."""
    renewable = grant.editor if _can_mail(call.context) else None
    if renewable and call.request.method == "POST" and call.here == "access":
        _mail_link(call, renewable)
        return call.notice(200, "renewed")
    return call.page("expired.html", 410, grant=grant, renewable=bool(renewable))


def _can_mail(context: Context) -> bool:
    settings = context.settings
    return bool(settings.web.editors and settings.report.to and context.send_mail and public_address(context))


def _mail_link(call: PageCall, editor: str) -> None:
    context, words, now = call.context, call.words, call.context.clock.now()
    link = entry_link(context, public_address(context) or "", Role.EDITOR, editor)
    subject = words("letter.subject", shop=context.settings.shop.name)
    caution = words("frame.editor_until", moment=words.moment(expiry(context, Role.EDITOR)))
    letter = Letter(
        subject=subject,
        text="\n\n".join((words("letter.text"), link, caution, words("letter.unasked"))),
        html=render("letter.html", words, subject=subject, link=link, caution=caution),
    )
    name = f"editor-link:{digest(editor)}:{int(now.timestamp()) // _SECONDS_BETWEEN_EMAILS}"
    send_once(context, name, build_message(letter, context.settings.report.from_address, [editor], now))

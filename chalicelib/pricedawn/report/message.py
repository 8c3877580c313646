"""Any of our emails, as a MIME message."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from email import policy
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid, parseaddr

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_NOBODY = "pricedawn <pricedawn@localhost>"


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    media_type: str
    content: bytes


@dataclass(frozen=True, slots=True, kw_only=True)
class Letter:
    subject: str
    text: str
    html: str
    attachments: tuple[Attachment, ...] = ()


def build_message(letter: Letter, sender: str | None, to: Sequence[str], now: datetime) -> EmailMessage:
    message = EmailMessage(policy.SMTP)
    message["Subject"] = _one_line(letter.subject)
    message["From"] = sender or _NOBODY
    if to:
        message["To"] = ", ".join(to)
    message["Date"] = format_datetime(now)
    message["Message-ID"] = make_msgid(domain=parseaddr(sender or _NOBODY)[1].rpartition("@")[2])
    message["Auto-Submitted"] = "auto-generated"  # so that out-of-office replies stay away (RFC 3834)
    message.set_content(letter.text, cte="quoted-printable")
    message.add_alternative(letter.html, subtype="html", cte="quoted-printable")
    for attachment in letter.attachments:
        kind, subtype = attachment.media_type.split("/")
        message.add_attachment(attachment.content, maintype=kind, subtype=subtype, filename=attachment.name)
    return message


def _one_line(text: str) -> str:
    """The mail library would decode an encoded word, line breaks and all."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return " ".join(printable.replace("=?", "= ?").split())

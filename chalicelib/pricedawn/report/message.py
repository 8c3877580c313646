"""Any of our emails, as a MIME message."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid, parseaddr

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_LONGEST_WORD = 60  # of a subject, to fit on any line of the header
_DEFAULT_SENDER = "pricedawn <pricedawn@localhost>"


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    media_type: str
    content: bytes


@dataclass(frozen=True, slots=True, kw_only=True)
class Letter:
    """An email's content, before it has a sender and recipients."""

    subject: str
    text: str
    html: str
    attachments: tuple[Attachment, ...] = ()


def dated_name(name: str, day: date) -> str:
    """Put the day into the name of a file that leaves its day's folder: report.xlsx gives report-2030-03-04.xlsx."""
    return name.replace(".", f"-{day}.")


def build_message(letter: Letter, *, sender: str | None, to: Sequence[str], now: datetime) -> EmailMessage:
    sender = sender or _DEFAULT_SENDER
    _, mailbox = parseaddr(sender)
    message = EmailMessage(policy.SMTP)
    message.set_raw("Subject", _folded_subject(_safe_subject(letter.subject)))
    message["From"] = sender
    if to:
        message["To"] = ", ".join(to)
    message["Date"] = format_datetime(now)
    message["Message-ID"] = make_msgid(domain=mailbox.rpartition("@")[2])
    message["Auto-Submitted"] = "auto-generated"  # so that out-of-office replies stay away (RFC 3834)
    message.set_content(letter.text, cte="quoted-printable")
    message.add_alternative(letter.html, subtype="html", cte="quoted-printable")
    for attachment in letter.attachments:
        maintype, subtype = attachment.media_type.split("/")
        message.add_attachment(attachment.content, maintype=maintype, subtype=subtype, filename=attachment.name)
    return message


def _folded_subject(text: str) -> str:
    """Fold the subject so that it starts on the header's own line. One that starts on the next reads with a space."""
    if text.isascii() and all(len(word) <= _LONGEST_WORD for word in text.split()):
        return Header(text, header_name="Subject").encode()
    return Header(text, "utf-8", header_name="Subject").encode()


def _safe_subject(text: str) -> str:
    """Put the text on one line, and break up any "=?". The mail library would decode what follows, line breaks too."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return " ".join(printable.replace("=?", "= ?").split())

"""Mail from one machine, through an SMTP server."""

import smtplib
import ssl
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from email.message import EmailMessage
from functools import partial

from pricedawn.jobs.context import Secrets
from pricedawn.jobs.mail_refusals import ReadersRefused
from pricedawn.language.errors import UserError
from pricedawn.settings.report import SmtpSettings
from pricedawn.settings.root import Settings

_TIMEOUT_SECONDS = 60
_FIRST_LASTING_REFUSAL = 500  # a code of 4xx means "try again later"


def mail_sender(settings: Settings, secrets: Secrets) -> Callable[[EmailMessage], None] | None:
    """Give the function that sends an email. None with no server: emails are then only written beside the report."""
    if settings.report.smtp is None:
        return None
    return partial(_send, settings.report.smtp, secrets)


def _send(smtp: SmtpSettings, secrets: Secrets, message: EmailMessage) -> None:
    """Send the email. Raises ReadersRefused if the server turns any reader away, and UserError for other trouble."""
    password = secrets.get(smtp.secret)
    if smtp.user and not password:
        raise UserError(f"Put the password of {smtp.user} in the environment variable {smtp.secret}.")
    try:
        with closing(_connect(smtp)) as server:
            if smtp.protection == "starttls":
                server.starttls(context=ssl.create_default_context())
            if smtp.user and password:
                server.login(smtp.user, password)
            refused = server.send_message(message)
            with suppress(OSError):  # the server has the message, so a rude goodbye is no failure
                server.quit()
    except smtplib.SMTPRecipientsRefused as error:
        raise _refusal(smtp, message, error.recipients, was_taken=False) from error
    except smtplib.SMTPAuthenticationError as error:
        raise UserError(f"{smtp.host} refused the password of {smtp.user}. Check {smtp.secret}.") from error
    except (OSError, UnicodeError) as error:
        raise UserError(f"{smtp.host}:{smtp.port}: {error}. Check [report.smtp] in the settings.") from error
    if refused:
        raise _refusal(smtp, message, refused, was_taken=True)


def _refusal(
    smtp: SmtpSettings, message: EmailMessage, refused: Mapping[str, tuple[int, bytes]], *, was_taken: bool
) -> ReadersRefused:
    """Sort the readers by the server's answers. If it hung up before it took the email, it has reached nobody."""
    others = [reader.addr_spec for reader in message["To"].addresses if reader.addr_spec not in refused]
    deferred = [address for address, (code, _) in refused.items() if code < _FIRST_LASTING_REFUSAL]
    explanation = " ".join(
        f"{smtp.host} refused the address {address}: {code} {reply.decode(errors='replace').rstrip('.')}."
        for address, (code, reply) in refused.items()
    )
    if was_taken:
        return ReadersRefused(explanation, accepted=others, deferred=deferred)
    return ReadersRefused(explanation, accepted=(), deferred=deferred + others)


def _connect(smtp: SmtpSettings) -> smtplib.SMTP:
    if smtp.protection == "tls":
        return smtplib.SMTP_SSL(smtp.host, smtp.port, timeout=_TIMEOUT_SECONDS, context=ssl.create_default_context())
    return smtplib.SMTP(smtp.host, smtp.port, timeout=_TIMEOUT_SECONDS)

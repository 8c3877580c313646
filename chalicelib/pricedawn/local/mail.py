"""Mail from one machine, through an SMTP server."""

import logging
import smtplib
import ssl
from collections.abc import Callable
from contextlib import closing, suppress
from email.message import EmailMessage
from functools import partial

from pricedawn.jobs.context import Secrets
from pricedawn.language.errors import UserError
from pricedawn.settings.report import SmtpSettings
from pricedawn.settings.root import Settings

_TIMEOUT_SECONDS = 60
log = logging.getLogger(__name__)


def mail_sender(settings: Settings, secrets: Secrets) -> Callable[[EmailMessage], None] | None:
    """Give the function that sends an email. None with no server: emails are then only written beside the report."""
    if settings.report.smtp is None:
        return None
    return partial(_send, settings.report.smtp, secrets)


def _send(smtp: SmtpSettings, secrets: Secrets, message: EmailMessage) -> None:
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
    except smtplib.SMTPAuthenticationError as error:
        raise UserError(f"{smtp.host} refused the password of {smtp.user}. Check {smtp.secret}.") from error
    except (OSError, UnicodeError) as error:
        raise UserError(f"{smtp.host}:{smtp.port}: {error}. Check [report.smtp] in the settings.") from error
    for address, (code, reply) in refused.items():
        log.warning("%s refused the address %s: %s %s", smtp.host, address, code, reply.decode(errors="replace"))


def _connect(smtp: SmtpSettings) -> smtplib.SMTP:
    if smtp.protection == "tls":
        return smtplib.SMTP_SSL(smtp.host, smtp.port, timeout=_TIMEOUT_SECONDS, context=ssl.create_default_context())
    return smtplib.SMTP(smtp.host, smtp.port, timeout=_TIMEOUT_SECONDS)

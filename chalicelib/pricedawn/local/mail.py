"""Mail from one machine."""

from collections.abc import Callable
from email.message import EmailMessage

from pricedawn.jobs.context import Secrets
from pricedawn.settings.root import Settings


def mail_sender(settings: Settings, secrets: Secrets) -> Callable[[EmailMessage], None] | None:
    """None: the email is only written to the report's folder."""
    return None

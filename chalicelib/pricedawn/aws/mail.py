"""Mail through SES."""

from email.message import EmailMessage

from pricedawn.aws.clients import client, reaching
from pricedawn.aws.stack import Stack


def send_with_ses(stack: Stack, message: EmailMessage) -> None:
    """SES takes the sender and the recipients from the headers. The configuration set counts bounces."""
    with reaching("SES did not take the email"):
        client("sesv2").send_email(Content={"Raw": {"Data": message.as_bytes()}}, ConfigurationSetName=stack.name)

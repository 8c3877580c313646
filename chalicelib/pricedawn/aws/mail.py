"""Mail through SES."""

from email.message import EmailMessage

from pricedawn.aws.clients import client, reaching
from pricedawn.aws.stack import Stack


def send_with_ses(stack: Stack, message: EmailMessage) -> None:
    """Send the email. SES takes the sender from its headers, and the stack's configuration set counts bounces."""
    to = [address.addr_spec for address in message["To"].addresses]
    with reaching("SES did not take the email"):
        client("sesv2").send_email(
            Destination={"ToAddresses": to},
            Content={"Raw": {"Data": message.as_bytes()}},
            ConfigurationSetName=stack.name,
        )

"""What would keep SES from sending the emails that the settings ask for."""

import time
from collections.abc import Callable, Iterator
from email.utils import parseaddr

from botocore.exceptions import ClientError

from pricedawn.aws.clients import client, code_of, reaching
from pricedawn.settings.root import Settings

_TRIES = 10


def mail_problems(settings: Settings, note: Callable[[str], None] = lambda _: None) -> Iterator[str]:
    """Give a sentence for each thing that would make an email fail. `note` is told what is only worth knowing."""
    readers = (*settings.report.to, *settings.opportunities.to)
    if not readers:
        note("[report] names nobody under `to`, so the report is only written to the bucket.")
        return
    with reaching("SES"):
        account = client("sesv2").get_account()
        region = client("sesv2").meta.region_name
        sender = parseaddr(settings.report.from_address or readers[0])[1]
        if not _is_verified(sender):
            yield f"The sender {sender} is not verified in SES in {region}. {_how_to_verify(sender, region)}"
        if not account.get("SendingEnabled", True):
            yield f"SES has paused this account's sending in {region}. Its console says why."
        if account.get("ProductionAccessEnabled"):
            return
        note(f"SES is in its sandbox in {region}, and mails verified addresses only.")
        recipients = (parseaddr(mailbox)[1] for mailbox in (*readers, *settings.web.editors))
        for address in dict.fromkeys(recipients):
            if address != sender and not _is_verified(address):
                yield (
                    f"SES is in its sandbox, where it won't mail {address}. Ask for production access in its console. "
                    f"Or else: {_how_to_verify(address, region)}"
                )


def _is_verified(address: str) -> bool:
    """Tell whether SES has verified the address, its domain, or a domain above that."""
    labels = address.rpartition("@")[2].lower().split(".")
    domains = [".".join(labels[start:]) for start in range(len(labels) - 1)]
    return any(_is_verified_identity(name) for name in (address, *domains))


def _is_verified_identity(name: str, tries_left: int = _TRIES) -> bool:
    try:
        identity = client("sesv2").get_email_identity(EmailIdentity=name)
    except ClientError as error:
        if code_of(error) == "NotFoundException":
            return False
        if code_of(error) != "TooManyRequestsException" or tries_left == 1:
            raise
        time.sleep(1)  # SES allows one such question a second
        return _is_verified_identity(name, tries_left - 1)
    return bool(identity.get("VerifiedForSendingStatus"))


def _how_to_verify(address: str, region: str) -> str:
    return f"Run `aws sesv2 create-email-identity --region {region} --email-identity {address}`, and follow the link."

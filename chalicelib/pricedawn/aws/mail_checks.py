"""What would keep SES from sending the emails that the settings ask for."""

import time
from collections.abc import Callable, Iterator
from email.utils import parseaddr
from typing import Any

from botocore.exceptions import ClientError

from pricedawn.aws.clients import client, code_of, reaching
from pricedawn.settings.root import Settings

_TRIES = 10


def mail_problems(settings: Settings, note: Callable[[str], None] = lambda _: None) -> Iterator[str]:
    """Give a sentence for each thing that would make an email fail. `note` is told what is only worth knowing."""
    readers = (*settings.report.to, *settings.report.weekly_to, *settings.opportunities.to)
    if not readers:
        note("[report] names nobody under `to`, so the report is only written to the bucket.")
        return
    with reaching("SES"):
        account = client("sesv2").get_account()
        region = client("sesv2").meta.region_name
        sender = parseaddr(settings.report.from_address or readers[0])[1]
        if not _is_verified(sender):
            yield f"The sender {sender} is not verified in SES in {region}. {_how_to_verify(sender, region)}"
        elif not _has_dkim(sender):
            note(_how_to_add_dkim(sender, region))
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
    return any(_identity(name).get("VerifiedForSendingStatus") for name in (address, *_domains_of(address)))


def _has_dkim(address: str) -> bool:
    """Tell whether SES signs for the address's domain, or a domain above it. Either one aligns for DMARC."""
    for domain in _domains_of(address):
        dkim = _identity(domain).get("DkimAttributes", {})
        if dkim.get("SigningEnabled") and dkim.get("Status") == "SUCCESS":
            return True
    return False


def _domains_of(address: str) -> list[str]:
    labels = address.rpartition("@")[2].lower().split(".")
    return [".".join(labels[start:]) for start in range(len(labels) - 1)]


def _identity(name: str, tries_left: int = _TRIES) -> dict[str, Any]:
    """Give what SES knows of an address or a domain. It is empty for one that was never added."""
    try:
        identity: dict[str, Any] = client("sesv2").get_email_identity(EmailIdentity=name)
    except ClientError as error:
        if code_of(error) == "NotFoundException":
            return {}
        if code_of(error) != "TooManyRequestsException" or tries_left == 1:
            raise
        time.sleep(1)  # SES allows one such question a second
        return _identity(name, tries_left - 1)
    return identity


def _how_to_add_dkim(sender: str, region: str) -> str:
    domain = sender.rpartition("@")[2].lower()
    return (
        f"SES in {region} has no working DKIM for {domain}, so the emails may fail DMARC and be refused or taken for "
        f'spam. "Passing DMARC" in docs/deploy.md says how to set it up.'
    )


def _how_to_verify(address: str, region: str) -> str:
    return f"Run `aws sesv2 create-email-identity --region {region} --email-identity {address}`, and follow the link."

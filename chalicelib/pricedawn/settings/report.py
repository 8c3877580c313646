"""[report]: who gets the morning email, when, and through which server."""

from datetime import time
from email.errors import HeaderParseError
from email.headerregistry import Address
from email.utils import getaddresses
from typing import Annotated, Literal, Self

from babel import localedata
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pricedawn.settings.fields import Section, Text, TimeOfDay


def _mailbox(text: str) -> str:
    """Write an address, with or without a name, as a header wants it."""
    try:
        [(name, address)] = getaddresses([text])
        user, _, domain = address.rpartition("@")
        if user and domain and text.isprintable() and address in text:
            return str(Address(name, addr_spec=f"{user}@{domain.encode('idna').decode()}"))
    except (ValueError, HeaderParseError, IndexError):
        pass
    raise ValueError(f'{text!r} is no email address. Write one such as "prices@shop.example"')


def _split_addresses(value: object) -> object:
    """Split a list of addresses that was pasted from a mail program as one text."""
    if not isinstance(value, str):
        return value
    parts = [value]
    if value.count("@") > 1:
        parts = value.replace(";", ",").split(",")
    return [part for part in parts if part.strip()]


def _locale(text: str) -> str:
    name = localedata.normalize_locale(text.replace("-", "_"))
    if not name:
        raise ValueError(f'"{text}" is no locale. Write one such as "es_CL" or "en_GB"')
    return name


Mailbox = Annotated[str, AfterValidator(_mailbox)]
Mailboxes = Annotated[tuple[Mailbox, ...], BeforeValidator(_split_addresses), Field(max_length=50)]  # SES takes no more


class SmtpSettings(Section):
    host: Annotated[str, Field(pattern=r"^[\w.\-]+$|^[0-9a-fA-F:]+$")]
    port: int = Field(default=587, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] | None = None
    user: Text | None = None
    secret: Text = "PRICEDAWN_SMTP_PASSWORD"

    @property
    def on_this_machine(self) -> bool:
        return self.host in ("localhost", "127.0.0.1", "::1")

    @property
    def protection(self) -> str:
        """The `security` that was set, or else the usual one for this port and host."""
        if self.security:
            return self.security
        if self.port == 465:
            return "tls"
        if self.on_this_machine:
            return "none"
        return "starttls"

    @model_validator(mode="after")
    def _no_password_in_the_clear(self) -> Self:
        if self.user and self.protection == "none" and not self.on_this_machine:
            raise ValueError('with security = "none" the password would travel in the clear. Use "starttls" or "tls"')
        return self


class ReportSettings(Section):
    to: Mailboxes = ()
    weekly_to: Mailboxes = ()  # who gets the summary of each week
    at: TimeOfDay = time(7, 30)
    sender: Mailbox | None = None
    smtp: SmtpSettings | None = None
    keep_days: int | None = Field(default=None, ge=1, strict=True)  # None keeps every report
    locale: Annotated[str, AfterValidator(_locale)] | None = None

    @property
    def from_address(self) -> str | None:
        return self.sender or next(iter(self.to), None)

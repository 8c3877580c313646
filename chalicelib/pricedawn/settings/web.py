"""[web]: where the pages are, and who may edit there."""

from typing import Annotated

from pydantic import BeforeValidator, Field, field_validator

from pricedawn.settings.fields import Section, Text, WebAddress, listed
from pricedawn.settings.report import Mailbox


class WebSettings(Section):
    url: WebAddress | None = None
    editors: Annotated[tuple[Mailbox, ...], BeforeValidator(listed), Field(max_length=50)] = ()
    link_days: int = Field(default=14, ge=1, le=365)
    editor_link_days: int = Field(default=7, ge=1, le=365)
    secret: Text = "PRICEDAWN_LINK_SECRET"

    @field_validator("url")
    @classmethod
    def _no_query(cls, url: str | None) -> str | None:
        if url and "?" in url:
            raise ValueError('write the address without "?" and what follows it')
        return url

"""Addresses that a report may lead to."""

import re
from datetime import date
from typing import Protocol

from pricedawn.model.match import Match

_WEB = re.compile(r"https?://[^\x00-\x1f\x7f]{1,2000}", re.IGNORECASE)


class Links(Protocol):
    """Whole http or https addresses from the web side. None leaves a link out."""

    def report(self, day: date) -> str | None: ...

    def workbook(self, day: date) -> str | None: ...

    def not_the_same(self, match: Match) -> str | None:
        """The page on which a person rejects this match. Whoever can read the email or the report gets it."""


class NoLinks:
    def report(self, day: date) -> None:
        return None

    def workbook(self, day: date) -> None:
        return None

    def not_the_same(self, match: Match) -> None:
        return None


def web_link(url: str | None) -> str | None:
    """Nothing but http and https ever becomes a link."""
    return url if url and _WEB.fullmatch(url) else None

"""Addresses that a report may lead to."""

import re
from datetime import date
from typing import Protocol

from pricedawn.model.match import Match

_WEB_ADDRESS = re.compile(r"https?://[^\x00-\x1f\x7f]{1,2000}", re.IGNORECASE)


class Links(Protocol):
    """Whole http or https addresses from the web side. None leaves a link out."""

    def report(self, day: date) -> str | None: ...

    def workbook(self, day: date) -> str | None: ...

    def not_the_same(self, match: Match) -> str | None:
        """Link to the page on which a person rejects this match. Every reader of the report gets this link."""


class NoLinks:
    """For a report of a shop that has no web pages."""

    def report(self, day: date) -> None:
        return None

    def workbook(self, day: date) -> None:
        return None

    def not_the_same(self, match: Match) -> None:
        return None


def web_link(url: str | None) -> str | None:
    """Give the URL back if it is safe to link to, or else None. Nothing but http and https ever becomes a link."""
    if url and _WEB_ADDRESS.fullmatch(url):
        return url
    return None

"""Signed addresses of the web side."""

import logging
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from urllib.parse import quote

from pricedawn.jobs.access.link_secret import link_secret
from pricedawn.jobs.access.tokens import sign
from pricedawn.jobs.context import Context
from pricedawn.language.errors import UserError
from pricedawn.model.access import ADDRESS_SECRET, LinkGrant, Pair, Role
from pricedawn.model.match import Match
from pricedawn.report.links import Links

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class _ReportLinks:
    """None of them can edit: the email goes to everyone, and gets forwarded."""

    base: str
    secret: bytes
    expires: datetime

    def report(self, day: date) -> str:
        return f"{self.base}/report?day={day}&t={sign(self.secret, LinkGrant(Role.READER, self.expires))}"

    def workbook(self, day: date) -> str:
        """It opens nothing else. It is in report.html, where a reader's token would renew an old link for ever."""
        return f"{self.base}/workbook?day={day}&t={sign(self.secret, LinkGrant(Role.WORKBOOK, self.expires, day=day))}"

    def not_the_same(self, match: Match) -> str:
        token = sign(self.secret, LinkGrant(Role.PAIR, self.expires, Pair(match.site, match.offer_id, match.sku)))
        return (
            f"{self.base}/pair?site={quote(match.site)}&offer={quote(match.offer_id)}&sku={quote(match.sku)}&t={token}"
        )


def public_address(context: Context) -> str | None:
    """Without a closing slash."""
    url = context.settings.web.url or context.secrets.get(ADDRESS_SECRET)
    return url.rstrip("/") if url else None


def report_links(context: Context) -> Links | None:
    """None when no public address is set. A missing secret costs the links, not the report."""
    if not (base := public_address(context)):
        return None
    try:
        return _ReportLinks(base, link_secret(context), expiry(context, Role.READER))
    except UserError as error:
        log.warning("The report has no links. %s", error)
        return None


def entry_link(context: Context, base: str, role: Role, editor: str | None = None) -> str:
    """A reader's or an editor's way in."""
    token = sign(link_secret(context), LinkGrant(role, expiry(context, role), editor=editor))
    return f"{base}/{'review' if role is Role.EDITOR else 'reports'}?t={token}"


def expiry(context: Context, role: Role) -> datetime:
    web = context.settings.web
    return context.clock.now() + timedelta(days=web.editor_link_days if role is Role.EDITOR else web.link_days)

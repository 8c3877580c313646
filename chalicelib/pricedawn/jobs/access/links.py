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
from pricedawn.model.match import Match, MatchKind
from pricedawn.report.links import Links
from pricedawn.settings.watch import Watchlist

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class _ReportLinks:
    """The links in a report and its email. None of them can edit: the email goes to everyone, and gets forwarded."""

    base: str
    secret: bytes
    expires: datetime
    watchlist: Watchlist | None = None  # whose own report they are for

    def report(self, day: date) -> str:
        token = sign(self.secret, reading_grant(self.expires, self.watchlist))
        return f"{self.base}/report?day={day}&t={token}"

    def workbook(self, day: date) -> str:
        """Link to that workbook alone. The link is in report.html, where a reader's token would renew an old one."""
        mark = self.watchlist.link_mark if self.watchlist else None
        token = sign(self.secret, LinkGrant(Role.WORKBOOK, self.expires, day=day, watchlist=mark))
        return f"{self.base}/workbook?day={day}&t={token}"

    def not_the_same(self, match: Match) -> str | None:
        if self.watchlist:
            return None  # its readers change nothing for the whole shop
        if match.kind is MatchKind.EQUIVALENT:
            return None  # nobody said that it is the same
        pair = Pair(match.site, match.offer_id, match.sku)
        token = sign(self.secret, LinkGrant(Role.PAIR, self.expires, pair=pair))
        return f"{self.base}/pair?site={quote(pair.site)}&offer={quote(pair.offer_id)}&sku={quote(pair.sku)}&t={token}"


def reading_grant(expires: datetime, watchlist: Watchlist | None) -> LinkGrant:
    """Give a reader's grant: for every report, or for one watchlist's."""
    if watchlist:
        return LinkGrant(Role.WATCHLIST, expires, watchlist=watchlist.link_mark)
    return LinkGrant(Role.READER, expires)


def public_address(context: Context) -> str | None:
    """Give the address of the web pages, with no closing slash: the one in the settings, or else the runtime's."""
    url = context.settings.web.url or context.secrets.get(ADDRESS_SECRET)
    if not url:
        return None
    return url.rstrip("/")


def report_links(context: Context, watchlist: Watchlist | None = None) -> Links | None:
    """Give the maker of a report's links. Without a public address or a secret there is none, and no link is shown."""
    base = public_address(context)
    if not base:
        return None
    try:
        return _ReportLinks(base, link_secret(context), expiry(context, Role.READER), watchlist)
    except UserError as error:
        log.warning("The report has no links. %s", error)
        return None


def workbook_link(context: Context, day: date, expires: datetime, watchlist: Watchlist | None = None) -> str | None:
    """Make a new link to one day's workbook. Without a public address there is none."""
    base = public_address(context)
    if not base:
        return None
    return _ReportLinks(base, link_secret(context), expires, watchlist).workbook(day)


def entry_link(context: Context, base: str, role: Role, editor: str | None = None, *, page: str | None = None) -> str:
    """Make a link to a reader's or an editor's first page, or to `page`. It will be mailed to `editor`."""
    token = sign(link_secret(context), LinkGrant(role, expiry(context, role), editor=editor))
    first_page = "review" if role is Role.EDITOR else "reports"
    return f"{base}/{page or first_page}?t={token}"


def buyer_link(context: Context, buyer: str) -> str | None:
    """Make the link in one buyer's weekly email. Without a public address or a secret there is none."""
    base = public_address(context)
    if not base:
        return None
    try:
        token = sign(link_secret(context), LinkGrant(Role.BUYER, expiry(context, Role.BUYER), buyer=buyer))
    except UserError as error:
        log.warning("The weekly email has no link. %s", error)
        return None
    return f"{base}/buying?t={token}"


def expiry(context: Context, role: Role) -> datetime:
    """Say when a link that is made now will end."""
    web = context.settings.web
    days = web.editor_link_days if role is Role.EDITOR else web.link_days
    return context.clock.now() + timedelta(days=days)

"""How a site's night went, in the terms that `status` and the report use."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum

from pricedawn.language.problem import StoredProblem
from pricedawn.model.coverage import Coverage, CoverageState
from pricedawn.model.health import Hold


class SiteState(StrEnum):
    WAITING = "waiting"  # not visited yet today
    UNFINISHED = "unfinished"
    DONE = "done"
    PAUSED = "paused"  # by the user
    RATE_LIMITED = "rate_limited"  # it answered 429
    FORBIDDEN = "forbidden"  # by robots.txt
    BLOCKED = "blocked"  # it answers 403
    BOT_CHECK = "bot_check"
    UNREACHABLE = "unreachable"  # robots.txt can't be read, or page after page fails
    PRIVATE_ADDRESS = "private_address"
    MOVED = "moved"  # the detail is the new address
    NO_SITEMAP = "no_sitemap"  # none that lists a page of this site
    CRASHED = "crashed"  # a fault of ours


TURNED_AWAY = (SiteState.BLOCKED, SiteState.BOT_CHECK, SiteState.RATE_LIMITED)


def http_cause(status: int) -> str:
    """Give the name under which pages that answered with this status are counted."""
    return f"http_{status}"


SHOWN_SITEMAP_FAILURES = 3  # of a night's, in a message
GONE_STATUSES = (404, 410)
NOT_FOUND = "not_found"  # the cause for a page that answers 200, but says that there is no such page
GONE_CAUSES = (*map(http_cause, GONE_STATUSES), NOT_FOUND)


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteStatus:
    """What `status` and the report show of one site."""

    name: str
    url: str
    role: str
    state: SiteState
    detail: StoredProblem | None = None  # what lies behind the state
    day: date | None = None  # the night that the counts below are from
    platform: str | None = None
    list_problem: StoredProblem | None = None  # why its platform's list was closed to us, or broke off
    listed: int = 0  # pages
    forbidden: int = 0  # by robots.txt, and not counted as due
    due: int = 0
    read: int = 0  # unchanged pages included
    failures: dict[str, int] = field(default_factory=dict)  # pages, by cause
    failed_sitemaps: tuple[StoredProblem, ...] = ()
    offers: int = 0  # seen that night
    requests: int = 0
    refusals: int = 0  # 429s
    delay: float = 0  # seconds between requests
    paused_until: datetime | None = None  # after a 429
    last_read_at: datetime | None = None
    rests_until: date | None = None  # its next night, when its schedule leaves today out
    hold: Hold | None = None
    refused_nights: int = 0  # in a row
    next_visit: date | None = None  # while it is left alone for that
    coverage: Coverage = field(default_factory=lambda: Coverage(state=CoverageState.UNREAD))
    is_price_list: bool = False
    version_note: StoredProblem | None = None  # which of its versions for countries we read
    category_pages: int = 0  # asked for that night
    forbidden_category_pages: int = 0  # that its menus or paging lead to
    confirmed_by_cards: int = 0  # pages that are counted as read, and cost no request
    cards_problem: StoredProblem | None = None  # why its cards confirm no prices for now
    unseen_variants: int = 0  # that its products' forms offer, and that we have seen no price for

    @property
    def hold_to_show(self) -> Hold | None:
        """Its hold, unless it gives no price at all. That says more, and does not end when the hold does."""
        if self.coverage.state is CoverageState.BLIND:
            return None
        return self.hold

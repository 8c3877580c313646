"""What is stored of watchlists, and of their daytime reads."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from pricedawn.language.problem import Problem
from pricedawn.model.health import Alarm, HealthCount

MAX_DAYTIME_REQUESTS = 200
"""The most that a site gets in a day for all watchlists together, redirects included. The bot's page says so."""

LONGEST_CHECK = timedelta(minutes=45)


@dataclass(frozen=True, slots=True, kw_only=True)
class SavedWatchlist:
    key: str
    name: str
    settings: str  # the keys of a [watch.NAME], as JSON
    saved_at: datetime
    editor: str | None = None
    created_at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ReplacedWatchlist:
    """A saved watchlist as it was before it was last edited or removed."""

    saved: SavedWatchlist
    replaced_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    """A watchlist's latest check: its pages are queued, then read, and then its alerts are raised."""

    watchlist: str  # its key
    began_at: datetime
    fresh_since: datetime  # a page that was read since then is not asked for
    sites: tuple[str, ...] = ()  # the keys of those whose queues it waits for
    over_limit: dict[str, int] = field(default_factory=dict)  # pages that did not fit, by site
    has_ended: bool = False
    pages: int = 0  # these three are known once it has ended
    fresh_pages: int = 0
    notes: tuple[Problem, ...] = ()  # what was not read, and why


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteDay:
    """One site's daytime reads on one day. Any worker that holds its host can go on with them."""

    site: str
    host: str
    day: date
    queued_at: datetime
    queue: tuple[str, ...] = ()  # the keys of the pages to read next
    reading: str | None = None  # the page that a worker is at; one that is found here has outlived its worker
    requests: int = 0
    granted: dict[str, int] = field(default_factory=dict)  # pages that were queued, by watchlist
    failed: tuple[str, ...] = ()  # pages that gave no price, and are left to the night
    failure: Problem | None = None  # of the last of them
    old_copies: tuple[str, ...] = ()  # pages for which a cache answered; the next check asks again
    partly_read: dict[str, datetime] = field(default_factory=dict)  # when a page last showed only some of its offers
    failures_in_a_row: int = 0
    denials_in_a_row: int = 0
    signs: dict[Alarm, HealthCount] = field(default_factory=dict)  # of the pages read since the queue was last empty
    stop: Problem | None = None  # why it is left alone for the rest of the day

    def has_work(self, today: date, now: datetime) -> bool:
        """Tell whether pages wait to be read. A queue is given up once its checks have run out of time."""
        return bool(self.queue) and self.day == today and is_under_way(self.queued_at, now)


def is_under_way(began_at: datetime, now: datetime) -> bool:
    """Tell whether a check that began then still has time. Clocks differ a little, so it may seem yet to begin."""
    return abs(now - began_at) < LONGEST_CHECK

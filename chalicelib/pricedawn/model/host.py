"""The control rows of hosts."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

_LONGEST_LEASE = timedelta(days=1)


@dataclass(frozen=True, slots=True, kw_only=True)
class Pace:
    """All that decides when a host may be asked next. Delays are in seconds."""

    learned_delay: float = 0  # from its refusals
    clean_nights: int = 0  # since the last refusal
    last_clean_night: date | None = None
    crawl_delays: dict[str, float] = field(default_factory=dict)  # from robots.txt, by origin
    response_time: float = 0  # of its last answer
    public: bool = False  # reached at a public address
    answered_at: datetime | None = None
    paused_until: datetime | None = None


@dataclass(frozen=True, slots=True)
class Lease:
    """One worker's sole right to a host."""

    owner: str
    until: datetime

    def holds_at(self, now: datetime) -> bool:
        """Whether it is in force. One that ends far ahead was taken by a wrong clock."""
        return now < self.until <= now + _LONGEST_LEASE


@dataclass(frozen=True, slots=True, kw_only=True)
class HostRecord:
    host: str
    pace: Pace = field(default_factory=Pace)
    lease: Lease | None = None


@dataclass(frozen=True, slots=True)
class RobotsFile:
    origin: str
    fetched_at: datetime
    text: str

"""When a host may be asked next. Pure rules."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from email.utils import parsedate_to_datetime

from pricedawn.model.host import Pace

MIN_PUBLIC_DELAY = 1.0
RESPONSE_TIME_MULTIPLE = 2
MAX_LEARNED_DELAY = 300.0
CLEAN_NIGHTS_BEFORE_EASING = 3
EASING = 0.9  # a night: one doubling takes a week to undo
MIN_PAUSE = timedelta(minutes=5)
MAX_PAUSE = timedelta(days=365)  # keeps an absurd Retry-After within the calendar


def gap(pace: Pace, setting: float) -> float:
    """Seconds between an answer and the next request."""
    return max(
        setting,
        MIN_PUBLIC_DELAY if pace.public else 0,
        pace.learned_delay,
        pace.response_time * RESPONSE_TIME_MULTIPLE,  # a host that struggles gets more rest
        *pace.crawl_delays.values(),
    )


def ready_at(pace: Pace, setting: float) -> datetime | None:
    """The earliest next request, or None for a host that we never asked."""
    quiet_from = max(filter(None, (pace.answered_at, pace.paused_until)), default=None)
    return quiet_from and quiet_from + timedelta(seconds=gap(pace, setting))


def after_refusal(pace: Pace, setting: float, now: datetime, retry_after: str | None) -> Pace:
    """The host said "too fast": slow down from now on, and leave it alone for a while."""
    doubled = min(2 * max(gap(pace, setting), MIN_PUBLIC_DELAY), MAX_LEARNED_DELAY)
    pause = min(max(MIN_PAUSE, _asked_pause(retry_after or "", now)), MAX_PAUSE)
    return replace(pace, learned_delay=doubled, paused_until=now + pause, clean_nights=0)


def after_clean_night(pace: Pace, night: date) -> Pace:
    """A night counts once, however many sites share the host, and not if one of them was refused since."""
    refused_since = pace.paused_until is not None and pace.paused_until.date() >= night
    if not pace.learned_delay or refused_since or (pace.last_clean_night or date.min) >= night:
        return pace
    nights = pace.clean_nights + 1
    delay = pace.learned_delay * (EASING if nights >= CLEAN_NIGHTS_BEFORE_EASING else 1)
    return replace(
        pace, learned_delay=delay if delay >= MIN_PUBLIC_DELAY else 0, clean_nights=nights, last_clean_night=night
    )


def _asked_pause(retry_after: str, now: datetime) -> timedelta:
    try:
        return timedelta(seconds=min(float(retry_after), MAX_PAUSE.total_seconds()))
    except (ValueError, OverflowError):
        pass
    try:
        moment = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return MIN_PAUSE
    return moment.replace(tzinfo=moment.tzinfo or UTC) - now

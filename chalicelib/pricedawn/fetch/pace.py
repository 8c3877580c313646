"""When a host may be asked next. These are pure rules, and `setting` is the delay that the settings ask for."""

from contextlib import suppress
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
MAX_PAUSE = timedelta(days=7)
_SLIGHTLY_AHEAD = timedelta(minutes=1)
_FAR_AHEAD = timedelta(days=1)


def gap(pace: Pace, setting: float) -> float:
    """Give the seconds to leave between an answer and the next request."""
    seconds = max(
        setting,
        pace.learned_delay,
        pace.response_time * RESPONSE_TIME_MULTIPLE,  # a host that struggles gets more rest
        *pace.crawl_delays.values(),
    )
    if pace.public:
        return max(seconds, MIN_PUBLIC_DELAY)
    return seconds


def believable(pace: Pace, now: datetime) -> Pace:
    """Give a stored pace without the times that a clock set ahead wrote, and with a pause of at most a week."""
    if not pace.answered_at:
        return pace
    ahead_by = pace.answered_at - now
    if ahead_by > _FAR_AHEAD:
        return replace(pace, answered_at=None, paused_until=None, last_clean_night=None)
    if pace.paused_until and pace.paused_until > pace.answered_at + MAX_PAUSE:
        pace = replace(pace, paused_until=pace.answered_at + MAX_PAUSE)
    if ahead_by > _SLIGHTLY_AHEAD:
        return replace(pace, answered_at=None)
    return pace


def ready_at(pace: Pace, setting: float) -> datetime | None:
    """Give the earliest moment for the next request, or None for a host that we never asked."""
    moments = [moment for moment in (pace.answered_at, pace.paused_until) if moment]
    if not moments:
        return None
    return max(moments) + timedelta(seconds=gap(pace, setting))


def is_paused(pace: Pace, now: datetime) -> bool:
    """Tell whether the host is still being left alone after a refusal."""
    return pace.paused_until is not None and pace.paused_until > now


def after_refusal(pace: Pace, setting: float, now: datetime, retry_after: str | None) -> Pace:
    """Slow down from now on, and leave the host alone for a while, because it said "too fast"."""
    doubled = 2 * max(gap(pace, setting), MIN_PUBLIC_DELAY)
    pause = max(MIN_PAUSE, asked_pause(retry_after or "", now))
    return replace(
        pace,
        learned_delay=min(doubled, MAX_LEARNED_DELAY),
        paused_until=now + min(pause, MAX_PAUSE),
        clean_nights=0,
    )


def after_clean_night(pace: Pace, night: date) -> Pace:
    """Count a night with no refusal, and ease the learned delay once there have been enough of them.

    A night counts once, however many sites share the host, and not at all if one of them was refused since.
    """
    refused_since = pace.paused_until is not None and pace.paused_until.date() >= night
    already_counted = pace.last_clean_night is not None and pace.last_clean_night >= night
    if not pace.learned_delay or refused_since or already_counted:
        return pace
    clean_nights = pace.clean_nights + 1
    delay = pace.learned_delay
    if clean_nights >= CLEAN_NIGHTS_BEFORE_EASING:
        delay *= EASING
    if delay < MIN_PUBLIC_DELAY:
        delay = 0
    return replace(pace, learned_delay=delay, clean_nights=clean_nights, last_clean_night=night)


def asked_pause(retry_after: str, now: datetime) -> timedelta:
    """Read a Retry-After header, which holds either seconds or a date."""
    with suppress(ValueError, OverflowError):
        return timedelta(seconds=min(float(retry_after), MAX_PAUSE.total_seconds()))
    try:
        moment = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return MIN_PAUSE
    return moment.replace(tzinfo=moment.tzinfo or UTC) - now

"""What a report's opening says of the rivals whose prices we lack."""

import shlex
from collections.abc import Sequence

from pricedawn.model.coverage import CoverageState
from pricedawn.model.morning import BlindSpot, Morning, Reach
from pricedawn.model.status import SiteStatus
from pricedawn.report.clipping import clip
from pricedawn.report.sentences import hold_phrase, standing_phrase
from pricedawn.report.wording import Wording

_MOST_IN_FULL = 3  # rivals with a notice of their own; the rest share one
_LONGEST_CAUSE = 240


def warnings(morning: Morning, words: Wording) -> list[str]:
    """Name every rival that is in trouble or that withholds a verdict, with the cause and what to do."""
    if morning.reach is Reach.STOPPED:
        return [words("notice.stopped")]
    in_trouble = [spot for spot in morning.blind_spots if spot.site.coverage.is_trouble]
    lines = []
    if morning.reach is Reach.FAILED:
        lines.append(words("notice.failed"))
    lines += [_trouble_in_full(spot, words) for spot in in_trouble[:_MOST_IN_FULL]]
    others = [_trouble_in_short(spot, words) for spot in in_trouble[_MOST_IN_FULL:]]
    if others:
        lines.append(words("rival.more_trouble", sites="; ".join(others)))
    if in_trouble and not morning.is_for_watchlist:  # its readers run no commands
        lines[-1] += f" {_what_to_do(in_trouble, words)}"
    withholding = [spot for spot in _of_rivals_that_were_read(morning) if spot.withheld_verdicts]
    if withholding:
        lines.append(words("rival.withholding", sites=_silences(withholding, words)))
    return lines


def reservations(morning: Morning, words: Wording) -> list[str]:
    """Say what the verdicts leave out on an ordinary morning. These are no warnings, and are shown quietly."""
    silent = [spot for spot in _of_rivals_that_were_read(morning) if not spot.withheld_verdicts]
    if not silent:
        return []
    return [words("rival.unconfirmed", sites=_silences(silent, words))]


def _of_rivals_that_were_read(morning: Morning) -> list[BlindSpot]:
    return [spot for spot in morning.blind_spots if not spot.site.coverage.is_trouble]


def _trouble_in_full(spot: BlindSpot, words: Wording) -> str:
    site = spot.site
    since = site.coverage.since
    what = words(f"rival.{site.coverage.state}", site=site.name)
    if _is_only_held(site):
        what = words("rival.held", site=site.name)
    elif since:
        what += f" {words('rival.since', day=words.day(since))}"
    parts = [f"{what}: {_cause(site, words)}."]
    if spot.unsure_products:
        parts.append(words("rival.unsure", spot.unsure_products))
    if spot.withheld_verdicts:
        parts.append(words("rival.withheld", spot.withheld_verdicts))
    return " ".join(parts)


def _is_only_held(site: SiteStatus) -> bool:
    """Whether a hold is the site's worst trouble. That it was not read says more."""
    return site.hold_to_show is not None and site.coverage.state is not CoverageState.UNREAD


def _what_to_do(in_trouble: Sequence[BlindSpot], words: Wording) -> str:
    if all(spot.site.is_price_list for spot in in_trouble):
        return words("rival.what_to_do_of_list")
    if len(in_trouble) > 1:
        return words("rival.what_to_do_of_several")
    return words("rival.what_to_do", site=shlex.quote(in_trouble[0].site.name))


def _trouble_in_short(spot: BlindSpot, words: Wording) -> str:
    cause = _cause(spot.site, words)
    return words("rival.in_short", spot.unsure_products, site=spot.site.name, cause=cause)


def _cause(site: SiteStatus, words: Wording) -> str:
    if site.hold and _is_only_held(site):
        return hold_phrase(site.hold, words)
    if not site.coverage.cause:
        return words.label("state", site.state).lower()
    return clip(words.cause(site.coverage.cause), _LONGEST_CAUSE).rstrip(".")


def _silences(spots: Sequence[BlindSpot], words: Wording) -> str:
    phrases = []
    for spot in spots:
        if spot.example:
            cause = standing_phrase(spot.example, words)
            phrases.append(words("rival.in_short", spot.unsure_products, site=spot.site.name, cause=cause))
    return "; ".join(phrases)

"""The state of each site, for a terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from zoneinfo import ZoneInfo

import msgspec
from rich.text import Text

from pricedawn.cli.output import print_table, say
from pricedawn.language.problem import Problem
from pricedawn.model.coverage import CoverageState
from pricedawn.model.health import Hold
from pricedawn.model.status import SHOWN_SITEMAP_FAILURES, SiteState, SiteStatus

_HEADERS = ("Site", "State", "Platform", "Listed", "Read today", "Offers", "Requests", "Delay", "Priced")
_COLOURS = {  # any other state is red
    SiteState.DONE: "green",
    SiteState.WAITING: "dim",
    SiteState.UNFINISHED: "yellow",
    SiteState.PAUSED: "yellow",
}
_ADVICE = {
    SiteState.UNFINISHED: "the next run goes on from here",
    SiteState.RATE_LIMITED: "it asked us to slow down",
    SiteState.FORBIDDEN: "we stay out",
    SiteState.BLOCKED: "it turned us away, so we left it for the night",
    SiteState.BOT_CHECK: "it turned us away, so we left it for the night",
    SiteState.UNREACHABLE: "the next run tries again",
    SiteState.MOVED: "change its address in the settings, and its history stays",
    SiteState.NO_SITEMAP: "check its address, or name its `sitemap` in the settings",
}


def state_text(status: SiteStatus) -> Text:
    """Give the site's state in words, in its colour."""
    coverage = status.coverage.state
    if status.is_price_list and status.state is SiteState.UNREACHABLE:
        return Text("unusable list", "red")
    if coverage is CoverageState.SET_ASIDE or (status.state is SiteState.DONE and status.coverage.is_trouble):
        return Text(_spaced(coverage), "red" if coverage is CoverageState.BLIND else "yellow")
    return Text(_spaced(status.state), _COLOURS.get(status.state, "red"))


def pages_handled(status: SiteStatus) -> int:
    """Count the pages that were read or that failed."""
    return status.read + sum(status.failures.values())


def pages_due(status: SiteStatus) -> int:
    """Count tonight's pages, with those that were tried beyond the plan to see whether the whole site is broken."""
    return max(status.due, pages_handled(status))


def status_record(status: SiteStatus) -> dict[str, object]:
    """Give the status as `status --json` prints it, with its problems in English."""
    record = asdict(status)
    record["detail"] = status.detail and str(status.detail)
    record["list_problem"] = status.list_problem and str(status.list_problem)
    record["failed_sitemaps"] = [str(problem) for problem in status.failed_sitemaps]
    record["hold"] = msgspec.to_builtins(status.hold)
    record["coverage"]["cause"] = status.coverage.cause and str(status.coverage.cause)
    record["version_note"] = status.version_note and str(status.version_note)
    record["cards_problem"] = status.cards_problem and str(status.cards_problem)
    return record


def print_sites(statuses: Sequence[SiteStatus], timezone: str) -> None:
    """Print a table of the sites, and under it a line for each one that needs explaining."""
    if not statuses:
        say("No sites yet. Add one under [sites] in pricedawn.toml.")
        return
    print_table(_HEADERS, map(_row, statuses))
    for status in statuses:
        notes = [
            *_state_notes(status),
            *_waiting_notes(status, ZoneInfo(timezone)),
            *_card_notes(status),
            *_reading_notes(status),
            *_coverage_notes(status),
        ]
        if notes:
            line = "; ".join(note.removesuffix(".") for note in notes)
            say(f"{status.name}: {line}.")


def _row(status: SiteStatus) -> list[object]:
    if status.is_price_list:  # it has no pages, and a listing stands for one
        return [status.name, state_text(status), "file", status.listed, "", status.offers, "", "", status.offers]
    return [
        status.name,
        state_text(status),
        status.platform,
        status.listed,
        f"{status.read} of {pages_due(status)}",
        status.offers,
        status.requests,
        f"{status.delay:.1f} s",
        status.coverage.priced_pages,
    ]


def _state_notes(status: SiteStatus) -> Iterator[str]:
    """Say why the site is in its state, and what follows from it."""
    if status.state is SiteState.MOVED:
        yield f"it has moved to {status.detail}"
    elif status.detail:
        yield str(status.detail)
    if status.state in _ADVICE:
        yield _ADVICE[status.state]
    if status.hold_to_show:
        yield _hold_note(status.hold_to_show)


def _waiting_notes(status: SiteStatus, zone: ZoneInfo) -> Iterator[str]:
    """Say why the site is being left alone, and until when."""
    if status.refused_nights > 1:
        yield f"refused nights in a row: {status.refused_nights}"
    if status.next_visit:
        yield f"the next visit is on {status.next_visit}"
    if status.paused_until:
        yield f"left alone until {status.paused_until.astimezone(zone):%Y-%m-%d %H:%M %Z}"
    if status.rests_until:
        yield f"by its schedule it is next read on {status.rests_until}"


def _card_notes(status: SiteStatus) -> Iterator[str]:
    """Say what its category pages cost and saved, or why they are not believed."""
    if status.category_pages and status.listed:
        yield f"category pages read: {status.category_pages}, whose cards confirmed {status.confirmed_by_cards} prices"
    if status.forbidden_category_pages and status.state is not SiteState.NO_SITEMAP:  # whose detail says so
        yield f"links to categories or their next pages that robots.txt forbids: {status.forbidden_category_pages}"
    if status.cards_problem:
        yield f"its cards are not used for now, since {status.cards_problem}"


def _reading_notes(status: SiteStatus) -> Iterator[str]:
    """Say what could not be read tonight."""
    if status.unseen_variants:
        yield f"variants that its pages offer, and whose prices we have not seen: about {status.unseen_variants:,}"
    if status.list_problem:
        yield f"its platform's list was not used in full ({str(status.list_problem).removesuffix('.')})"
    if status.failures:
        counts = ", ".join(f"{count} {_spaced(cause)}" for cause, count in status.failures.items())
        yield f"pages that failed: {counts}"
    if status.forbidden:
        yield f"pages that robots.txt forbids: {status.forbidden}"
    already_named = isinstance(status.detail, Problem) and status.detail.code == "crawl.sitemaps_failed"
    if not already_named and status.state is not SiteState.FORBIDDEN:
        for problem in status.failed_sitemaps[:SHOWN_SITEMAP_FAILURES]:
            yield f"sitemap {problem}"
    if status.version_note:
        yield str(status.version_note)


def _coverage_notes(status: SiteStatus) -> Iterator[str]:
    """Say which prices we did not get, and why."""
    coverage = status.coverage
    if coverage.state is CoverageState.BLIND:
        yield f"it has given no price since {coverage.since}: {coverage.cause}"
    elif coverage.is_trouble and coverage.priced_offers < coverage.expected_offers and not status.detail:
        yield f"{coverage.priced_offers} of {coverage.expected_offers} offers got a price: {coverage.cause}"
    if coverage.unidentified_pages:
        yield f"pages with a price that was dropped, for want of an identifier: {coverage.unidentified_pages}"


def _hold_note(hold: Hold) -> str:
    what = f"{hold.suspicious_offers} of {hold.checked} known {_spaced(hold.alarm)} at once"
    return f"{what}, so its prices are held in doubt until it recovers or until {hold.until}"


def _spaced(name: str) -> str:
    return name.replace("_", " ")

"""The state of each site, for a terminal."""

from collections.abc import Sequence
from dataclasses import asdict
from zoneinfo import ZoneInfo

from rich.text import Text

from pricedawn.cli.output import print_table, say
from pricedawn.model.health import Hold
from pricedawn.model.status import SiteState, SiteStatus

_CALM = {SiteState.DONE: "green", SiteState.WAITING: "dim", SiteState.UNFINISHED: "yellow", SiteState.PAUSED: "yellow"}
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
    return Text(status.state.replace("_", " "), _CALM.get(status.state, "red"))


def pages_handled(status: SiteStatus) -> int:
    return status.read + sum(status.failures.values())


def status_record(status: SiteStatus) -> dict[str, object]:
    """Give the status as `status --json` prints it, with its problems in English."""
    record = asdict(status)
    record["detail"] = status.detail and str(status.detail)
    record["list_problem"] = status.list_problem and str(status.list_problem)
    record["failed_sitemaps"] = [str(problem) for problem in status.failed_sitemaps]
    return record


def print_sites(statuses: Sequence[SiteStatus], timezone: str) -> None:
    if not statuses:
        say("No sites yet. Add one under [sites] in pricedawn.toml.")
        return
    print_table(
        ("Site", "State", "Platform", "Listed", "Read today", "Offers", "Requests", "Delay"),
        (
            (
                s.name,
                state_text(s),
                s.platform,
                s.listed,
                f"{s.read} of {s.due}",
                s.offers,
                s.requests,
                f"{s.delay:.1f} s",
            )
            for s in statuses
        ),
    )
    for status in statuses:
        if notes := _notes(status, ZoneInfo(timezone)):
            say(f"{status.name}: {'; '.join(notes)}.")


def _notes(status: SiteStatus, zone: ZoneInfo) -> list[str]:
    detail, shut_out = str(status.detail or ""), status.state is SiteState.FORBIDDEN
    failures = ", ".join(f"{count} {cause.replace('_', ' ')}" for cause, count in status.failures.items())
    notes = [
        f"it has moved to {detail}" if status.state is SiteState.MOVED else detail,
        _ADVICE.get(status.state),
        status.hold and _hold_note(status.hold),
        status.refused_nights > 1 and f"refused nights in a row: {status.refused_nights}",
        status.next_visit and f"the next visit is on {status.next_visit}",
        status.paused_until and f"left alone until {status.paused_until.astimezone(zone):%Y-%m-%d %H:%M %Z}",
        status.rests_until and f"by its schedule it is next read on {status.rests_until}",
        status.list_problem and f"could not read all of its platform's list ({status.list_problem})",
        failures and f"pages that failed: {failures}",
        status.forbidden and f"pages that robots.txt forbids: {status.forbidden}",
        *(f"sitemap {note}" for note in status.failed_sitemaps[:3] if str(note) not in detail and not shut_out),
        status.state is SiteState.DONE and status.read and not status.offers and "no page read today showed an offer",
    ]
    return [note for note in notes if note and isinstance(note, str)]


def _hold_note(hold: Hold) -> str:
    what = f"{hold.struck} of {hold.checked} known {hold.alarm.replace('_', ' ')} at once"
    return f"{what}, so its prices are held in doubt until it recovers or until {hold.until}"

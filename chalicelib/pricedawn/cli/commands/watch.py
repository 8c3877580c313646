"""`watch` and `watchlists`: the daytime checks on this machine, and what they found."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import say, warn
from pricedawn.cli.target import open_context

if TYPE_CHECKING:
    from pricedawn.jobs.context import Context
    from pricedawn.jobs.watch.alert_delivery import AlertRun
    from pricedawn.model.watch import Check
    from pricedawn.settings.watch import Watchlist

commands = typer.Typer()


@commands.command(rich_help_panel="Every night")
def watch(
    call: typer.Context,
    now: Annotated[bool, typer.Option("--now", help="Check every watchlist with every_hours, due or not.")] = False,
) -> None:
    """Read again the watched products that are due, and send their alerts. For cron, as `run` is."""
    watch_and_print(open_context(call), check_all=now)


@commands.command(rich_help_panel="Every night")
def watchlists(call: typer.Context) -> None:
    """List the watchlists, each with its last daytime check and what that left unread."""
    from pricedawn.jobs.watch.due import latest_checks
    from pricedawn.jobs.watch.watchlists import load_watchlists

    context = open_context(call)
    checks = latest_checks(context)
    found = load_watchlists(context)
    if not found:
        say("There is no watchlist. Add one to the settings, under [watch.NAME].")
    for watchlist in found:
        origin = "saved on the web side" if watchlist.is_saved else "in the settings"
        when = f"every {watchlist.every_hours:g} h" if watchlist.every_hours else "mornings only"
        say(f"{watchlist.name}: {origin}, {when}, to {_who_hears(watchlist)}.")
        check = checks.get(watchlist.key)
        if check:
            say(f"  Check of {_local_time(context, check.began_at)}: {_outcome(check)}")
            for note in check.notes:
                say(f"  {note}")


def watch_and_print(context: "Context", *, check_all: bool) -> None:
    """Run the checks, and say for each watchlist what was read or when it is due."""
    from pricedawn.jobs.admin.status import all_paused
    from pricedawn.jobs.watch.due import latest_checks, next_checks, timed_watchlists
    from pricedawn.local.watch import AlreadyWatching, run_watch

    earlier = latest_checks(context)
    try:
        alerts = run_watch(context, check_all=check_all)
    except AlreadyWatching:
        say("Another `pricedawn watch` is at work in this folder.")
        return
    timed = timed_watchlists(context)
    checks = latest_checks(context)
    due_at = {watchlist.key: moment for watchlist, moment in next_checks(context)}
    if not timed:
        say("No watchlist has every_hours, so nothing is read by day.")
    for watchlist in timed:
        check = checks.get(watchlist.key)
        if check and check != earlier.get(watchlist.key):
            say(f"{watchlist.name}: {_outcome(check)}")
            for note in check.notes:
                warn(f"{watchlist.name}: {note}")
        elif watchlist.key in due_at:
            say(f"{watchlist.name}: not due until {_local_time(context, due_at[watchlist.key])}.")
        elif all_paused(context.store):
            say(f"{watchlist.name}: not checked, since the crawl is paused.")
        else:
            say(f"{watchlist.name}: not due until today's crawl has read a rival.")
    _print_alerts(context, alerts)


def _print_alerts(context: "Context", alerts: "AlertRun") -> None:
    if alerts.sent or alerts.waiting:
        say(f"Alerts: {alerts.sent} sent, {alerts.waiting} waiting.")
    for file in alerts.files:
        say(f"Alert: {context.files.locate(file)} (not mailed, since no mail server is set)")
    for problem in alerts.problems:
        warn(problem)


def _who_hears(watchlist: "Watchlist") -> str:
    webhooks = [f"the webhook in {watchlist.webhook}"] if watchlist.webhook else []
    return ", ".join([*watchlist.to, *webhooks]) or "nobody"


def _outcome(check: "Check") -> str:
    if not check.has_ended:
        return "under way."
    return f"{check.fresh_pages:,} of {check.pages:,} pages are fresh."


def _local_time(context: "Context", moment: datetime) -> str:
    return f"{moment.astimezone(context.settings.calendar.zone):%Y-%m-%d %H:%M}"

"""`fleet`: the fetchers on AWS."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import print_records, print_table, say, warn
from pricedawn.cli.target import open_context, open_stage, stack_of

if TYPE_CHECKING:
    from pricedawn.aws.fleet import Throttle
    from pricedawn.aws.overview import Overview
    from pricedawn.model.fleet import Fleet

commands = typer.Typer()
fleet = typer.Typer(no_args_is_help=True)
commands.add_typer(fleet, name="fleet", help="Watch, stop, start and scale the fetchers.", rich_help_panel="On AWS")

_TIME_FORMAT = "%Y-%m-%d %H:%M %Z"


@fleet.command()
def status(call: typer.Context, as_json: Annotated[bool, typer.Option("--json", help="One record.")] = False) -> None:
    """Show the throttle, the work in flight and the queues."""
    deployment = open_stage(call)
    from pricedawn.aws.overview import overview

    seen = overview(deployment)
    if as_json:
        print_records([asdict(seen)])
    else:
        _print_overview(seen)


@fleet.command()
def stop(call: typer.Context) -> None:
    """Stop all fetchers within two minutes. Nothing is lost, and the morning email still goes out."""
    _open_throttle(call).stop()
    say("Stopped. Running fetchers save and leave within two minutes.")


@fleet.command()
def start(call: typer.Context) -> None:
    """Let the fetchers go on, at the size that they had. A `pause` stays."""
    _start(call, None)


@fleet.command()
def scale(call: typer.Context, size: Annotated[int, typer.Argument(metavar="N", min=0, max=1000)]) -> None:
    """Allow N shards in flight, each with up to 25 hosts. 0 stops the fleet, and more starts it."""
    if size:
        _start(call, size)
    else:
        stop(call)


@fleet.command("crawl-now")
def crawl_now(call: typer.Context) -> None:
    """Open the crawl window now, and try again the sites that failed today."""
    throttle = _open_throttle(call)
    throttle.look()
    asked = throttle.crawl_now()
    say("What is due today is crawled from the next minute on. `status` shows how far, and `report --resend` mails it.")
    _warn_if_stopped_or_paused(throttle, asked)


@fleet.command()
def redrive(call: typer.Context) -> None:
    """Send dead letters back to their queues, once their cause is fixed."""
    stack = stack_of(call)
    from pricedawn.aws import queues

    sent = 0
    for letter in queues.redrive(stack):
        if isinstance(letter, queues.ForeignMessage):
            warn(f"Dropped a message that is none of ours: {letter.body[:300]}")
        else:
            sent += 1
    say(f"Messages sent back: {sent}.")


@fleet.command()
def cost(
    call: typer.Context,
    pages: Annotated[int, typer.Option(min=0, help="Pages a night for a site that has not been crawled yet.")] = 1000,
    memory: Annotated[int, typer.Option(min=128, metavar="MIB", help="Each fetcher's memory.")] = 512,
    as_json: Annotated[bool, typer.Option("--json", help="One record a part.")] = False,
) -> None:
    """Estimate a month on AWS from each site's last night. It works on a folder too, before any deploy."""
    from pricedawn.aws.cost import estimate_month

    month = estimate_month(open_context(call), pages, memory)
    if as_json:
        print_records({"part": part, "usd": f"{dollars:.2f}"} for part, dollars in month.parts.items())
        return
    rows = [*month.parts.items(), ("Total", month.total)]
    print_table(["A month", "USD"], ((part, f"{dollars:,.2f}") for part, dollars in rows))
    say(f"{month.requests:,.0f} requests and {month.prices:,.0f} prices a month, if nights are like each site's last.")
    if month.daytime_requests:
        say(f"{month.daytime_requests:,.0f} of those requests are watchlists' daytime reads.")
    say("At list prices for us-east-1, before tax and the free tier. A first night reads more than later ones.")
    if month.assumed:
        warn(f"Not crawled yet, so {pages:,} pages a night are assumed: {', '.join(month.assumed)}.")


def _print_overview(seen: "Overview") -> None:
    state = "running"
    if seen.stopped:
        state = "stopped"
    elif seen.paused:
        state = "running, but the crawl is paused"
    reserved = "none" if seen.reserved_concurrency is None else seen.reserved_concurrency
    say(f"Fleet: {state}. Size: {seen.size}. Reserved concurrency: {reserved}.")
    say(f"Shards in flight: {seen.shards}. Hosts in them: {seen.hosts}. Other jobs in flight: {seen.tasks}.")
    if seen.window_open:
        say(f"Crawl window: open until {seen.window_closes:{_TIME_FORMAT}}.")
    else:
        say(f"Crawl window: closed since {seen.window_closes:{_TIME_FORMAT}}.")
    if seen.report_made:
        say("Report: made.")
    else:
        say(f"Report: due at {seen.report_due:{_TIME_FORMAT}}.")
    depths = [f"{count} {queue.replace('_', ' ')}" for queue, count in seen.messages.items()]
    say(f"Messages: {', '.join(depths)}.")
    if seen.strain:
        warn(f"A fetcher met a throttled table or ran short of memory. Shards are 1/{2**seen.strain} of their size.")
    for site_name, trouble in seen.troubled_sites.items():
        warn(f"{site_name}: {trouble}")
    for job, problem in seen.problems.items():
        warn(f"{job}: {problem}")


def _open_throttle(call: typer.Context) -> "Throttle":
    """Open the throttle without the settings, so that the fleet can be stopped even when they are broken."""
    stack = stack_of(call)
    from pricedawn.aws.deployment import open_store
    from pricedawn.aws.fleet import Throttle
    from pricedawn.jobs.context import SystemClock

    return Throttle(stack, open_store(stack), SystemClock())


def _start(call: typer.Context, size: int | None) -> None:
    throttle = _open_throttle(call)
    started = throttle.start(size)
    say(f"Running. The most shards in flight: {started.size}.")
    if started.reserved is None:
        say("This account refuses to reserve that concurrency, so the dispatcher alone keeps to the number.")
    _warn_if_stopped_or_paused(throttle, started)


def _warn_if_stopped_or_paused(throttle: "Throttle", state: "Fleet") -> None:
    from pricedawn.jobs.admin.status import all_paused

    if state.stopped:
        warn("The fleet is stopped. `fleet start` lets it go on.")
    if all_paused(throttle.store):
        warn("The whole crawl is paused. `resume` lets it go on.")

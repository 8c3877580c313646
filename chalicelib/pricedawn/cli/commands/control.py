"""`status`, `pause`, `resume`, `set-aside` and `reread`."""

from typing import Annotated

import typer

from pricedawn.cli.output import print_records, say, warn
from pricedawn.cli.target import open_context

commands = typer.Typer()

OneSite = Annotated[str, typer.Argument(help="A site's name.")]
SiteName = Annotated[str | None, typer.Argument(help="A site's name. Leave it out for the whole crawl.")]


@commands.command(rich_help_panel="Control")
def status(
    call: typer.Context, as_json: Annotated[bool, typer.Option("--json", help="One record a site.")] = False
) -> None:
    """Show how each site's night is going."""
    from pricedawn.cli.sites_view import print_sites, status_record
    from pricedawn.jobs.admin.status import all_paused, site_statuses
    from pricedawn.jobs.sites import removed_sites
    from pricedawn.local.crew_status import crew_lines

    context = open_context(call)
    if as_json:
        print_records(map(status_record, site_statuses(context)))
        return
    print_sites(site_statuses(context), context.settings.shop.timezone)
    if all_paused(context.store):
        say("The whole crawl is paused. `pricedawn resume` lets it go on.")
    removed = ", ".join(record.name for record in removed_sites(context))
    if removed:
        say(f"No longer in the settings, with their history kept: {removed}. `pricedawn purge SITE` erases it.")
    for line in crew_lines(context):
        say(line)


@commands.command(rich_help_panel="Control")
def pause(call: typer.Context, site: SiteName = None) -> None:
    """Stop visiting a site, or all of them. A running crawl obeys too."""
    from pricedawn.jobs.admin.status import set_paused

    set_paused(open_context(call), paused=True, name=site)
    say(f"Paused {site or 'the whole crawl'}.")


@commands.command(rich_help_panel="Control")
def resume(call: typer.Context, site: SiteName = None) -> None:
    """Undo a pause. A rest that a shop asked for is never cut short."""
    from pricedawn.jobs.admin.status import all_paused, set_paused
    from pricedawn.jobs.sites import load_sites

    context = open_context(call)
    set_paused(context, paused=False, name=site)
    say(f"Resumed {site or 'the crawl'}.")
    if all_paused(context.store):
        warn("The whole crawl is still paused. `pricedawn resume` lets it go on.")
    elif not site:
        paused = [each.name for each in load_sites(context) if each.record.paused]
        if paused:
            warn(f"Still paused by name: {', '.join(paused)}. `pricedawn resume SITE` lets one go on.")


@commands.command(name="set-aside", rich_help_panel="Control")
def set_site_aside(
    call: typer.Context,
    site: OneSite,
    undo: Annotated[bool, typer.Option("--undo", help="Take the site back.")] = False,
) -> None:
    """Stop visiting a site, and stop warning that it gives no prices. Its history stays."""
    from pricedawn.jobs.admin.status import set_aside, set_paused

    if undo:
        set_paused(open_context(call), paused=False, name=site)
        say(f"Took {site} back. The next crawl visits it.")
    else:
        set_aside(open_context(call), site)
        say(f"Set {site} aside. `pricedawn set-aside {site} --undo` takes it back.")


@commands.command(rich_help_panel="Control")
def reread(call: typer.Context, site: OneSite) -> None:
    """Have the next crawl read a site afresh: every page, in full."""
    from pricedawn.jobs.admin.status import ask_for_reread

    ask_for_reread(open_context(call), site)
    say(f"The next crawl reads {site} afresh. A pause, or a rest that the shop asked for, still holds.")

"""`purge`: erase a removed site's history."""

from typing import Annotated

import typer

from pricedawn.cli.output import say
from pricedawn.cli.target import open_context

commands = typer.Typer()


@commands.command(rich_help_panel="Control")
def purge(
    call: typer.Context,
    site: Annotated[str, typer.Argument(help="The name or address of a site that is no longer in the settings.")],
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False,
) -> None:
    """Erase a removed site's offers, price history, matches and decisions, for good. Past reports stay."""
    from pricedawn.jobs.admin import purge

    context = open_context(call)
    for record in purge.find_removed(context, site):
        if not yes:
            typer.confirm(f"Erase all that is stored about {record.name} ({record.url})?", abort=True, err=True)
        price_points = purge.purge(context, record)
        say(f"Purged {record.name}, with its {price_points:,} price points.")

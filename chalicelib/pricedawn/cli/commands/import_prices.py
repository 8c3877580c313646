"""`import-prices`: rivals' past prices, such as another monitor's."""

from pathlib import Path
from typing import Annotated

import typer

from pricedawn.cli.output import say, warn
from pricedawn.cli.target import open_context
from pricedawn.language.errors import UserError

commands = typer.Typer()

_MOST_WARNINGS = 50


@commands.command("import-prices", rich_help_panel="Get started")
def import_prices(
    call: typer.Context,
    file: Annotated[Path, typer.Argument(help="A table of dated prices, with a row or a column for each rival.")],
    site_name: Annotated[
        str | None, typer.Option("--site", metavar="NAME", help="The rival of every row, whose settings then apply.")
    ] = None,
) -> None:
    """Add rivals' past prices to the history. Days that have a price already keep it."""
    from pricedawn.jobs.offers.past_prices import import_past_prices
    from pricedawn.jobs.offers.rival_lists import check_rival_list
    from pricedawn.jobs.sites import find_site, load_rival_sites
    from pricedawn.jobs.user_files import UserFile, read_named_file
    from pricedawn.settings.site import SiteSettings

    context = open_context(call)
    site = find_site(context, site_name) if site_name else None
    if site and site.settings.role != "competitor":
        raise UserError(f'"{site.name}" is no competitor.')
    settings = site.settings if site else SiteSettings(price_list=file.name, role="competitor")
    table = UserFile(file.name, read_named_file(file), updated_at=None)
    rivals = [each.name for each in load_rival_sites(context)]
    found = check_rival_list(context.settings, settings, table, context.clock.now(), more_rivals=rivals)
    if not found.has_dates:
        raise UserError(f'{file}: it has no column of dates. Head one "date".')
    if site and len({price.rival for price in found.prices}) > 1:
        raise UserError(f"{file}: it names several rivals. Leave out --site.")
    outcome = import_past_prices(context, found, site)
    for problem in outcome.problems[:_MOST_WARNINGS]:
        warn(str(problem))
    say(
        f"Prices added: {outcome.added:,}. Held already: {outcome.already_held:,}. Problems: {len(outcome.problems):,}."
    )
    if not outcome.added and not outcome.already_held:
        raise typer.Exit(1)

"""`pricedawn api-key`."""

from typing import Annotated

import typer

from pricedawn.cli.output import print_records, print_table, say
from pricedawn.cli.target import open_context

commands = typer.Typer()
keys = typer.Typer(no_args_is_help=True, help="Make, list and revoke the keys of the API and its CSV feeds.")
commands.add_typer(keys, name="api-key", rich_help_panel="Look inside")

Name = Annotated[str, typer.Argument(metavar="NAME", help="Who or what uses the key, such as power-bi.")]


@keys.command()
def create(
    call: typer.Context,
    name: Name,
    watchlist: Annotated[
        str | None, typer.Option(metavar="NAME", help="Open only its products, with costs only if it shows them.")
    ] = None,
    no_costs: Annotated[
        bool, typer.Option("--no-costs", help="Hide costs, advice, suppliers and opportunities.")
    ] = False,
) -> None:
    """Make a key, and print it. It can't be shown again."""
    from pricedawn.jobs.access.api_keys import create_key, verify_key

    context = open_context(call)
    key = create_key(context, name, watchlist=watchlist, show_costs=not no_costs)
    grant = verify_key(context, key)
    products = f'the products of "{grant.watchlist.name}"' if grant and grant.watchlist else "every product"
    costs = "with" if grant and grant.show_costs else "without"
    say(f'The key "{name}" opens {products}, {costs} costs. Keep it now, since it is not shown again:')
    say(key)


@keys.command("list")
def list_all(
    call: typer.Context, as_json: Annotated[bool, typer.Option("--json", help="One record a line.")] = False
) -> None:
    """List the keys, and what each opens."""
    from pricedawn.jobs.access.api_keys import grant_of, list_keys

    context = open_context(call)
    records = []
    rows = []
    for key in list_keys(context):
        grant = grant_of(context, key)
        watchlist = grant.watchlist.name if grant and grant.watchlist else key.watchlist
        costs = bool(grant and grant.show_costs)
        created = key.created_at.isoformat(timespec="seconds")
        records.append(
            {"name": key.name, "watchlist": watchlist, "costs": costs, "works": bool(grant), "created_at": created}
        )
        products = (watchlist or "all") if grant else f'none: "{watchlist}" is gone'
        rows.append([key.name, products, "yes" if costs else "no", created])
    if as_json:
        print_records(records)
    elif rows:
        print_table(["Name", "Products", "Costs", "Made"], rows)
    else:
        say("There are no keys. `pricedawn api-key create NAME` makes one.")


@keys.command()
def revoke(call: typer.Context, name: Name) -> None:
    """End a key at once."""
    from pricedawn.jobs.access.api_keys import revoke_key

    revoke_key(open_context(call), name)
    say(f'The key "{name}" opens nothing now.')

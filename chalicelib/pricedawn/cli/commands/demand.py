"""`pricedawn demand`."""

from typing import Annotated

import typer

from pricedawn.cli.output import notices, print_records, print_table, say
from pricedawn.cli.target import open_context
from pricedawn.language.errors import UserError

commands = typer.Typer()
demand = typer.Typer()
commands.add_typer(demand, name="demand", rich_help_panel="Look inside")

_MAX_SHOWN = 50
AsJson = Annotated[bool, typer.Option("--json", help="Every record, one a line.")]


@demand.callback(invoke_without_command=True)
def keywords(call: typer.Context, as_json: AsJson = False) -> None:
    """Show what people search for, from MercadoLibre and Google Trends."""
    if call.invoked_subcommand:
        return
    from pricedawn.jobs.buying.demand import refresh_demand

    found = refresh_demand(open_context(call))
    if not found.keywords:
        notices.print("No trends count today. Put Google Trends files in the trends folder, or connect MercadoLibre.")
    elif as_json:
        print_records(
            {"keyword": keyword.text, "score": keyword.score, "ranks": dict(keyword.ranks)}
            for keyword in found.keywords
        )
    else:
        rows = (
            (keyword.text, f"{keyword.score:.4f}", "\n".join(f"{place} in {name}" for name, place in keyword.ranks))
            for keyword in found.keywords[:_MAX_SHOWN]
        )
        print_table(("Keyword", "Score", "Place"), rows)


@demand.command()
def products(call: typer.Context, as_json: AsJson = False) -> None:
    """Rank the catalogue by demand, with the keywords behind each rank."""
    from pricedawn.demand.coverage import cover
    from pricedawn.jobs.buying.demand import refresh_demand
    from pricedawn.jobs.catalog.loading import load_catalog

    context = open_context(call)
    titles = {product.sku: (product.title, product.brand) for product in load_catalog(context).products}
    rows = [
        (item.rank, sku, titles[sku][0], item.score, [keyword.text for keyword in item.keywords])
        for sku, item in cover(refresh_demand(context).keywords, titles).items.items()
    ]
    if as_json:
        print_records(dict(zip(("rank", "sku", "title", "demand", "keywords"), row, strict=True)) for row in rows)
    elif rows:
        shown = ((*row, f"{score:.4f}", ", ".join(words)) for *row, score, words in rows[:_MAX_SHOWN])
        print_table(("Rank", "SKU", "Title", "Demand", "Keywords"), shown)
    else:
        notices.print("No keyword singles out a product of the catalogue.")


@demand.command()
def history(call: typer.Context) -> None:
    """Print every day's keywords and scores, one JSON record a line."""
    from pricedawn.jobs.buying.demand import demand_history

    print_records(
        {"date": day.day, "keyword": keyword.text, "score": keyword.score}
        for day in demand_history(open_context(call))
        for keyword in day.keywords
    )


@demand.command()
def connect(call: typer.Context) -> None:
    """Let pricedawn read MercadoLibre's trends. Needed once."""
    from pricedawn.jobs.buying import mercadolibre_grant
    from pricedawn.jobs.buying.demand import refresh_demand

    context = open_context(call)
    if not (app := context.settings.demand.mercadolibre):
        raise UserError("Add [demand.mercadolibre] to the settings, with country, client_id and redirect_uri.")
    consent = mercadolibre_grant.ask_consent(context, app)
    say(f"Open this address, sign in as the account's owner and allow the application:\n\n{consent.url}\n")
    mercadolibre_grant.connect(context, app, consent, typer.prompt("Paste the address that the browser ends on"))
    say(f"Connected. Keywords in demand: {len(refresh_demand(context, fresh=True).keywords)}.")

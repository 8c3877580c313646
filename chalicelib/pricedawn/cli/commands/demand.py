"""`pricedawn demand`."""

from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import notices, print_records, print_table, say
from pricedawn.cli.target import open_context
from pricedawn.language.errors import UserError

if TYPE_CHECKING:
    from pricedawn.model.demand import ItemDemand, Keyword
    from pricedawn.model.product import Product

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

    best_first = refresh_demand(open_context(call)).keywords
    if not best_first:
        notices.print("No trends count today. Put Google Trends files in the trends folder, or connect MercadoLibre.")
    elif as_json:
        print_records(_keyword_record(keyword) for keyword in best_first)
    else:
        print_table(("Keyword", "Score", "Place"), (_keyword_row(keyword) for keyword in best_first[:_MAX_SHOWN]))


def _keyword_record(keyword: "Keyword") -> dict[str, object]:
    ranks = {str(list_name): place for list_name, place in keyword.ranks}
    return {"keyword": keyword.text, "score": keyword.score, "ranks": ranks}


def _keyword_row(keyword: "Keyword") -> list[str]:
    places = "\n".join(f"{place} in {list_name}" for list_name, place in keyword.ranks)
    return [keyword.text, f"{keyword.score:.4f}", places]


@demand.command()
def products(call: typer.Context, as_json: AsJson = False) -> None:
    """Rank the catalogue by demand, with the keywords behind each rank."""
    from pricedawn.demand.coverage import cover
    from pricedawn.jobs.buying.demand import refresh_demand
    from pricedawn.jobs.catalog.loading import load_catalog

    context = open_context(call)
    by_sku = {product.sku: product for product in load_catalog(context).products}
    titles = {sku: (product.title, product.brand) for sku, product in by_sku.items()}
    wanted = cover(refresh_demand(context).keywords, titles).items
    if as_json:
        print_records(_product_record(by_sku[sku], item) for sku, item in wanted.items())
    elif wanted:
        rows = [_product_row(by_sku[sku], item) for sku, item in wanted.items()]
        print_table(("Rank", "SKU", "Title", "Demand", "Keywords"), rows[:_MAX_SHOWN])
    else:
        notices.print("No keyword singles out a product of the catalogue.")


def _product_record(product: "Product", item: "ItemDemand") -> dict[str, object]:
    texts = [keyword.text for keyword in item.keywords]
    return {"rank": item.rank, "sku": product.sku, "title": product.title, "demand": item.score, "keywords": texts}


def _product_row(product: "Product", item: "ItemDemand") -> list[object]:
    texts = ", ".join(keyword.text for keyword in item.keywords)
    return [item.rank, product.sku, product.title, f"{item.score:.4f}", texts]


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
    app = context.settings.demand.mercadolibre
    if not app:
        raise UserError("Add [demand.mercadolibre] to the settings, with country, client_id and redirect_uri.")
    consent = mercadolibre_grant.ask_consent(context, app)
    say(f"Open this address, sign in as the account's owner and allow the application:\n\n{consent.url}\n")
    returned_to = typer.prompt("Paste the address that the browser ends on")
    mercadolibre_grant.connect(context, app, consent, returned_to)
    say(f"Connected. Keywords in demand: {len(refresh_demand(context, fresh=True).keywords)}.")

"""`pricedawn equivalent`."""

from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import print_records, print_table, say
from pricedawn.cli.target import open_context
from pricedawn.language.errors import UserError

if TYPE_CHECKING:
    from pricedawn.jobs.review.equivalents import DeclaredEquivalent

commands = typer.Typer()


@commands.command(rich_help_panel="Every night")
def equivalent(
    call: typer.Context,
    product: Annotated[str, typer.Argument(metavar="[PRODUCT]", help="Our SKU, barcode or whole name.")] = "",
    listing: Annotated[str, typer.Argument(metavar="[LISTING]", help="The rival's page, or its offer's id.")] = "",
    site: Annotated[str, typer.Option(metavar="NAME", help="The rival, if several have an offer of that id.")] = "",
    ratio: Annotated[
        str, typer.Option(metavar="N", help="How much theirs holds for each of ours, if the titles don't say.")
    ] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Stop comparing the two.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="List, one record a line.")] = False,
) -> None:
    """Compare another brand or size with our product, per unit. With no arguments, list those declared."""
    from pricedawn.jobs.catalog.loading import load_catalog
    from pricedawn.jobs.review.equivalents import declare_equivalent, declared_equivalents, undo_equivalent

    only_lists = not (product or site or ratio or undo)
    if not only_lists and not listing:
        raise UserError("Name our product and the rival's listing: `pricedawn equivalent SKU URL`.")
    context = open_context(call)
    products = load_catalog(context).products
    if only_lists:
        _show(declared_equivalents(context, products), as_json=as_json)
    elif undo:
        undo_equivalent(context, products, product=product, listing=listing, site=site)
        say("Undone.")
    else:
        declared = declare_equivalent(context, products, product=product, listing=listing, site=site, ratio=ratio)
        _show([declared], as_json=as_json)
        say("The next report compares them per unit.")


def _show(declared: "list[DeclaredEquivalent]", *, as_json: bool) -> None:
    records = [_record(entry) for entry in declared]
    if as_json:
        print_records(records)
    elif records:
        headers = ["SKU", "Ours", "Site", "Offer", "Theirs", "Ratio"]
        rows = [list((record | {"ratio": record["ratio"] or "no longer holds"}).values()) for record in records]
        print_table(headers, rows)
    else:
        say("No listing is declared equivalent.")


def _record(entry: "DeclaredEquivalent") -> dict[str, object]:
    return {
        "sku": entry.product.sku,
        "title": entry.product.title,
        "site": entry.site_name,
        "offer_id": entry.equivalent.offer_id,
        "offer_title": entry.offer and entry.offer.title,
        "ratio": entry.size_ratio and round(float(entry.size_ratio), 4),
    }

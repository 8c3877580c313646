"""`pricedawn catalog`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from pricedawn.cli.output import notices, plain, print_records, print_table, warn
from pricedawn.cli.target import open_context
from pricedawn.language.errors import UserError
from pricedawn.model.product import Catalog

commands = typer.Typer()

_SHOWN = {"sku": "SKU", "title": "Title", "gtin": "Barcode", "price": "Price", "cost": "Cost", "stock": "Stock"}
_MAX_SHOWN = 50


@commands.command(rich_help_panel="Look inside")
def catalog(
    call: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(help="A CSV, TSV, xlsx or feed. Without it, the catalogue in the settings.")
    ] = None,
    currency: Annotated[str | None, typer.Option(metavar="CODE", help="The currency of FILE, such as CLP.")] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=HEADER", help="Name a column of FILE: price=Valor. Repeatable.")
    ] = None,
    decimal_separator: Annotated[
        str | None, typer.Option(metavar=". or ,", help="Settle what 1.204 means in FILE.")
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Take the catalogue in the settings although it has shrunk.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Every product and problem, one product a line.")] = False,
) -> None:
    """Show the products in a catalogue, and the rows that could not be used."""
    from pricedawn.catalog.records import product_record

    if file and accept:
        raise UserError("--accept is for the catalogue in the settings. Leave out the file.")
    if not file and (currency or column or decimal_separator):
        raise UserError("Those options describe a file. Name the file, or set them in the settings.")
    found, currency = _of_file(file, currency, column or [], decimal_separator) if file else _of_shop(call, accept)
    shown = None if as_json else _MAX_SHOWN
    records = [product_record(product, currency) for product in found.products[:shown]]
    if as_json:
        print_records(records)
    elif records:
        print_table(list(_SHOWN.values()), ([record[field] for field in _SHOWN] for record in records))
    for problem in found.problems[:shown]:
        warn(str(problem))
    if not found.products:
        raise UserError(f"{file}: it has no usable, published product.")
    if not as_json:
        notices.print(plain(_summary(found)), soft_wrap=True)


def _of_file(file: Path, currency: str | None, columns: list[str], separator: str | None) -> tuple[Catalog, str | None]:
    from pricedawn.catalog.products import read_catalog
    from pricedawn.settings.catalog import ColumnSettings
    from pricedawn.settings.fields import currency_code

    try:
        currency = currency and currency_code(currency)
    except ValueError as error:
        raise UserError(f"--currency: {error}.") from None
    if separator not in (None, ".", ","):
        raise UserError('--decimal-separator: use "." or ",".')
    mapped = {field: header for field, _, header in (column.partition("=") for column in columns)}
    if not (mapped.keys() <= ColumnSettings.model_fields.keys() and all(mapped.values())):
        raise UserError(f"--column: write FIELD=HEADER. The fields are {', '.join(ColumnSettings.model_fields)}.")
    now = datetime.now(UTC).astimezone()
    found = read_catalog(file.read_bytes(), str(file), currency, now=now, columns=mapped, decimal_separator=separator)
    return found, currency


def _of_shop(call: typer.Context, accept: bool) -> tuple[Catalog, str]:
    from pricedawn.jobs.catalog.loading import load_catalog

    context = open_context(call)
    found = load_catalog(context, fresh=True, accept_shrink=accept)
    if found.fallback:
        warn(f"This is the last good catalogue. {found.fallback}")
    if found.old:
        warn(f"The catalogue was last updated on {found.updated_at:%Y-%m-%d}.")
    return found, context.settings.shop.currency


def _summary(found: Catalog) -> str:
    counts = {
        "Products": len(found.products),
        "With a price": sum(product.price is not None for product in found.products),
        "With a barcode": sum(product.gtin is not None for product in found.products),
        "With a cost": sum(product.cost is not None for product in found.products),
        "Problems": len(found.problems),
    }
    more = f" Only the first {_MAX_SHOWN} are shown; --json gives all." if max(counts.values()) > _MAX_SHOWN else ""
    return " ".join(f"{label}: {count:,}." for label, count in counts.items()) + more

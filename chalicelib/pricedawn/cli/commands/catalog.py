"""`pricedawn catalog`."""

from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import notices, plain, print_records, print_table, warn
from pricedawn.cli.target import open_context
from pricedawn.language.errors import UserError
from pricedawn.model.product import Catalog

if TYPE_CHECKING:
    from pricedawn.catalog.vat import VatTerms
    from pricedawn.jobs.context import Context

commands = typer.Typer()

_HEADERS = {"sku": "SKU", "title": "Title", "gtin": "Barcode", "price": "Price", "cost": "Cost", "stock": "Stock"}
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
    net: Annotated[
        str | None, typer.Option(metavar="VAT", help="FILE's prices lack VAT: add this rate, such as 21%.")
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Take the catalogue in the settings although it looks spoiled.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Every product and problem, one product a line.")] = False,
) -> None:
    """Show the products in a catalogue, and the rows that could not be used."""
    if file and accept:
        raise UserError("--accept is for the catalogue in the settings. Leave out the file.")
    if not file and (currency or column or decimal_separator or net):
        raise UserError("Those options describe a file. Name the file, or set them in the settings.")
    if file:
        currency = _checked_currency(currency)
        found = _read_file(file, currency=currency, columns=column or [], decimal_separator=decimal_separator, net=net)
    else:
        context = open_context(call)
        currency = context.settings.shop.currency
        found = _load_configured(context, accept_shrink=accept)
    if as_json:
        _print_all(found, currency)
    else:
        _print_first(found, currency)
    if found.ignored_columns:
        headers = ", ".join(f'"{header}"' for header in found.ignored_columns)
        notices.print(plain(f"Ignored columns: {headers}."), soft_wrap=True)
    if not found.products:
        raise UserError(f"{file}: it has no usable, published product.")
    if not as_json:
        notices.print(plain(_summary(found)), soft_wrap=True)


def _checked_currency(option: str | None) -> str | None:
    from pricedawn.settings.fields import known_currency

    if not option:
        return None
    try:
        return known_currency(option)
    except ValueError as error:
        raise UserError(f"--currency: {error}.") from None


def _headers_by_field(options: list[str]) -> dict[str, str]:
    """Read the --column options, each of which is FIELD=HEADER."""
    from pricedawn.settings.catalog import ColumnSettings

    headers = {}
    for option in options:
        field, _, header = option.partition("=")
        if field not in ColumnSettings.model_fields or not header:
            raise UserError(f"--column: write FIELD=HEADER. The fields are {', '.join(ColumnSettings.model_fields)}.")
        headers[field] = header
    return headers


def _vat_terms(net: str | None) -> "VatTerms":
    from pricedawn.catalog.vat import VatTerms
    from pricedawn.formats.table.amounts import BadCell
    from pricedawn.formats.table.vat_rates import read_vat_rate

    if net is None:
        return VatTerms()
    try:
        return VatTerms(prices_include_vat=False, shop_vat=read_vat_rate(net) or Decimal(0))
    except BadCell as error:
        raise UserError(f"--net: {error.problem}") from None


def _read_file(
    file: Path, *, currency: str | None, columns: list[str], decimal_separator: str | None, net: str | None
) -> Catalog:
    from pricedawn.catalog.products import read_catalog
    from pricedawn.jobs.user_files import read_named_file

    if decimal_separator not in (None, ".", ","):
        raise UserError('--decimal-separator: use "." or ",".')
    headers = _headers_by_field(columns)
    now = datetime.now(UTC).astimezone()
    return read_catalog(
        read_named_file(file),
        str(file),
        currency,
        now=now,
        columns=headers,
        decimal_separator=decimal_separator,
        vat=_vat_terms(net),
    )


def _load_configured(context: "Context", *, accept_shrink: bool) -> Catalog:
    """Load the catalogue that the settings name, and warn if it is an earlier one or an old one."""
    from pricedawn.jobs.catalog.loading import load_catalog

    found = load_catalog(context, fresh=True, accept_shrink=accept_shrink)
    if found.fallback:
        warn(f"This is the last good catalogue. {found.fallback}")
    if found.old:
        warn(f"The catalogue was last updated on {found.updated_at:%Y-%m-%d}.")
    return found


def _print_all(found: Catalog, currency: str | None) -> None:
    from pricedawn.catalog.records import product_record

    print_records(product_record(product, currency) for product in found.products)
    for problem in found.problems:
        warn(str(problem))


def _print_first(found: Catalog, currency: str | None) -> None:
    from pricedawn.catalog.records import product_record

    rows = []
    for product in found.products[:_MAX_SHOWN]:
        record = product_record(product, currency)
        rows.append([record[field] for field in _HEADERS])
    if rows:
        print_table(list(_HEADERS.values()), rows)
    for problem in found.problems[:_MAX_SHOWN]:
        warn(str(problem))


def _summary(found: Catalog) -> str:
    counts = {
        "Products": len(found.products),
        "With a price": sum(product.price is not None for product in found.products),
        "With a barcode": sum(product.gtin is not None for product in found.products),
        "With a cost": sum(product.cost is not None for product in found.products),
        "Problems": len(found.problems),
    }
    sentences = [f"{label}: {count:,}." for label, count in counts.items()]
    if max(counts.values()) > _MAX_SHOWN:
        sentences.append(f"Only the first {_MAX_SHOWN} are shown; --json gives all.")
    return " ".join(sentences)

"""`export`: a table for a spreadsheet or a program."""

import io
import sys
from collections import Counter
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from pricedawn.cli.output import print_records, say
from pricedawn.cli.target import open_context
from pricedawn.language.errors import UserError

commands = typer.Typer()
_PERIOD_PANEL = "For history and changes"


class TableName(StrEnum):
    OFFERS = "offers"
    PRICES = "prices"
    MATCHES = "matches"
    COMPARISON = "comparison"
    OPPORTUNITIES = "opportunities"
    SUPPLIERS = "suppliers"
    RENEGOTIATION = "renegotiation"
    DRAFT_ORDERS = "draft-orders"
    HISTORY = "history"
    CHANGES = "changes"


class ExportFormat(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


def _day_option(name: str, meaning: str) -> Any:
    return typer.Option(name, formats=["%Y-%m-%d"], metavar="DAY", help=meaning, rich_help_panel=_PERIOD_PANEL)


def _filter_option(meaning: str) -> Any:
    return typer.Option(help=f"{meaning} May be repeated.", show_default=False, rich_help_panel=_PERIOD_PANEL)


@commands.command(rich_help_panel="Look inside")
def export(
    call: typer.Context,
    table: Annotated[TableName, typer.Argument(help="The table to print.", show_default=False)],
    export_format: Annotated[
        ExportFormat, typer.Option("--format", help="CSV in UTF-8, or one JSON record a line.")
    ] = ExportFormat.CSV,
    workbooks: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            file_okay=False,
            help="For renegotiation and draft-orders: write a workbook for each supplier there, and print no table.",
        ),
    ] = None,
    first: Annotated[datetime | None, _day_option("--from", "The first day, such as 2026-11-27.")] = None,
    last: Annotated[datetime | None, _day_option("--to", "The last day, which is included.")] = None,
    brand: Annotated[list[str] | None, _filter_option("Only this brand.")] = None,
    category: Annotated[list[str] | None, _filter_option("Only this category.")] = None,
    tag: Annotated[list[str] | None, _filter_option("Only products with this tag.")] = None,
    sku: Annotated[list[str] | None, _filter_option("Only this product.")] = None,
    site: Annotated[list[str] | None, _filter_option("Only this rival.")] = None,
) -> None:
    """Print a table: offers, their prices, matches, verdicts, what to buy, or the market's history and changes."""
    from pricedawn.jobs.history.exports import EXPORTS, WORKBOOKS
    from pricedawn.jobs.history.market_history import open_history
    from pricedawn.jobs.history.period_exports import PERIOD_EXPORTS, ExportScope, warn_of_unknown_names
    from pricedawn.report.csv_table import write_csv
    from pricedawn.settings.product_filter import ProductFilter

    filters = {"brand": brand or [], "category": category or [], "tag": tag or [], "sku": sku or []}
    for name, values in filters.items():
        if "" in values:
            raise UserError(f"--{name} needs a value.")
    if workbooks and table not in WORKBOOKS:
        raise UserError(f"--workbooks is for {' and '.join(WORKBOOKS)}, and not for {table}.")
    if table in PERIOD_EXPORTS:
        only = ProductFilter.model_validate(filters)
        scope = ExportScope(first=first and first.date(), last=last and last.date(), only=only, rivals=site or ())
        columns = PERIOD_EXPORTS[table].columns
        history = open_history(open_context(call))
        records = PERIOD_EXPORTS[table].records(history, scope)
        warn_of_unknown_names(history, only)
    elif first or last or site or any(filters.values()):
        raise UserError(f"`export {table}` prints the whole table. Only history and changes take dates and filters.")
    elif workbooks:
        _write_workbooks(call, table, workbooks)
        return
    else:
        columns = EXPORTS[table].columns
        records = EXPORTS[table].records(open_context(call))
    if export_format is ExportFormat.JSONL:
        print_records(records)
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    write_csv(sys.stdout, columns, records)


def _write_workbooks(call: typer.Context, table: TableName, folder: Path) -> None:
    from pricedawn.jobs.history.exports import WORKBOOKS

    written: Counter[str] = Counter()
    for workbook in WORKBOOKS[table](open_context(call)):
        path = folder / workbook.name
        written[workbook.name] += 1
        if written[workbook.name] > 1:  # two suppliers' names differ only in what a file's name leaves out
            path = path.with_stem(f"{path.stem}-{written[workbook.name]}")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            path.write_bytes(workbook.content)
        except OSError as error:
            raise UserError(f"{path} could not be written: {error.strerror}.") from error
        say(str(path))
    if not written:
        say("There is nothing to send to any supplier.")

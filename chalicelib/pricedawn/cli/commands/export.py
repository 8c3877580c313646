"""`export`: a table for a spreadsheet or a program."""

import io
import sys
from enum import StrEnum
from typing import Annotated

import typer

from pricedawn.cli.output import print_records
from pricedawn.cli.target import open_context

commands = typer.Typer()


class TableName(StrEnum):
    OFFERS = "offers"
    PRICES = "prices"
    MATCHES = "matches"
    COMPARISON = "comparison"
    OPPORTUNITIES = "opportunities"


class ExportFormat(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


@commands.command(rich_help_panel="Look inside")
def export(
    call: typer.Context,
    table: Annotated[TableName, typer.Argument(help="The table to print.", show_default=False)],
    export_format: Annotated[
        ExportFormat, typer.Option("--format", help="CSV in UTF-8, or one JSON record a line.")
    ] = ExportFormat.CSV,
) -> None:
    """Print a whole table: every offer, its price history, the matches, the verdicts or what to buy."""
    from pricedawn.jobs.history.exports import EXPORTS
    from pricedawn.report.csv_table import write_csv

    chosen = EXPORTS[table]
    records = chosen.records(open_context(call))
    if export_format is ExportFormat.JSONL:
        print_records(records)
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    write_csv(sys.stdout, chosen.columns, records)

"""`pricedawn catalog`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from pricedawn.cli.output import print_records, warn

commands = typer.Typer()


@commands.command(rich_help_panel="Look inside")
def catalog(
    file: Path,
    currency: Annotated[str | None, typer.Option()] = None,
    as_json: Annotated[bool, typer.Option("--json")] = False,
) -> None:
    """Show the products in a catalogue file."""
    from pricedawn.catalog.products import read_catalog
    from pricedawn.catalog.records import product_record

    found = read_catalog(file.read_bytes(), str(file), currency, now=datetime.now(UTC))
    print_records(product_record(product, currency) for product in found.products)
    for problem in found.problems:
        warn(str(problem))

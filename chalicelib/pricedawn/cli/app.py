"""The `pricedawn` command: its global options, and errors without tracebacks."""

import importlib
import logging
import os
import pkgutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from pricedawn import __version__
from pricedawn.cli import commands
from pricedawn.cli.output import WarningsHandler, fail
from pricedawn.cli.target import Target
from pricedawn.model.errors import UserError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for module in pkgutil.iter_modules(commands.__path__):
    app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").commands)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"pricedawn {__version__}")
        raise typer.Exit


@app.callback()
def options(
    call: typer.Context,
    folder: Annotated[
        Path,
        typer.Option("-C", "--folder", metavar="DIR", help="The folder with pricedawn.toml, the store and reports."),
    ] = Path(),
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Crawl your competitors every night, and see every morning where your prices win and lose."""
    call.obj = Target(folder)


def main() -> None:
    logging.getLogger("pricedawn").addHandler(WarningsHandler())
    try:
        app(prog_name="pricedawn")
    except Exception as error:
        if os.environ.get("PRICEDAWN_DEBUG"):
            raise
        fail(_explain(error))
        sys.exit(1)


def _explain(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"pricedawn has a fault: {error!r}. Set PRICEDAWN_DEBUG=1 to see where."

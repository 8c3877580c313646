"""The `pricedawn` command: its global options, and errors without tracebacks."""

import importlib
import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from pricedawn import __version__
from pricedawn.cli.output import WarningsHandler, fail
from pricedawn.cli.target import Target
from pricedawn.language.errors import UserError

# The modules in commands/, in the order of --help.
_COMMAND_MODULES = """
    demo init probe import_prices crawl watch report review equivalent control backup purge signing_key
    try_alert
    todo ledger apply export try_rules catalog extract match demand serve api_key fleet transfer
"""
_LOCAL_COMMANDS = {  # with what to do on AWS instead
    "crawl": "On AWS, run `pricedawn --stage {stage} fleet crawl-now`.",
    "run": "On AWS, run `pricedawn --stage {stage} fleet crawl-now`, and later `report`.",
    "watch": "On AWS the dispatcher checks watchlists by itself.",
    "demo": "Leave out --stage.",
    "init": "Leave out --stage, fill in the settings, and run `scripts/deploy {stage}`.",
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for name in _COMMAND_MODULES.split():
    app.add_typer(importlib.import_module(f"pricedawn.cli.commands.{name}").commands)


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
    stage: Annotated[
        str | None, typer.Option("--stage", metavar="STAGE", help="Work on this stack on AWS, not on the folder.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Crawl your competitors every night, and see every morning where your prices win and lose."""
    command = call.invoked_subcommand
    if stage is not None and command in _LOCAL_COMMANDS:
        advice = _LOCAL_COMMANDS[command].format(stage=stage)
        raise UserError(f"`{command}` works on this machine only. {advice}")
    call.obj = Target(folder, stage)


def main() -> None:
    """Run the command. An error becomes one line and the exit status 1."""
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
        if error.filename:
            return f"{error.filename}: {error.strerror}."
        return f"{error.strerror}."
    return f"pricedawn has a fault: {error!r}. Set PRICEDAWN_DEBUG=1 to see where."

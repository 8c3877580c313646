"""`init`: a folder to start from."""

from importlib.resources import files

import typer

from pricedawn.cli.output import say
from pricedawn.cli.target import folder_of

commands = typer.Typer()


@commands.command(rich_help_panel="Get started")
def init(call: typer.Context) -> None:
    """Write a commented settings file and an example catalogue. Files that exist are kept."""
    folder = folder_of(call)
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("pricedawn.toml", "catalog.csv"):
        path = folder / name
        if path.exists():
            say(f"Kept {path}, which was there already.")
        else:
            path.write_bytes((files("pricedawn.cli") / "starter" / name).read_bytes())
            say(f"Wrote {path}.")
    say("Next: fill in [shop], [bot] and [sites], put your own products in the catalogue, and `pricedawn run`.")

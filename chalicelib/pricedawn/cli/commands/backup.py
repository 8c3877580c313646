"""`backup` and `restore`, for a folder on this machine."""

from pathlib import Path
from typing import Annotated

import typer

from pricedawn.cli.output import say, warn
from pricedawn.cli.target import folder_of

commands = typer.Typer()


@commands.command(rich_help_panel="Control")
def backup(
    call: typer.Context,
    archive: Annotated[Path | None, typer.Argument(help="A zip file or a folder. Default: backups/.")] = None,
) -> None:
    """Copy the store, settings, catalogue and reports into one file. It is safe during a crawl."""
    from pricedawn.jobs.context import SystemClock
    from pricedawn.local.backup import back_up
    from pricedawn.store.sqlite_errors import BACKUPS

    folder = folder_of(call)
    dated_name = f"pricedawn-{SystemClock().now():%Y%m%dT%H%M%SZ}.zip"
    if archive is None:
        archive = folder / BACKUPS / dated_name
    elif archive.is_dir():
        archive = archive / dated_name
    back_up(folder, archive)
    say(f"Backed up to {archive}")


@commands.command(rich_help_panel="Control")
def restore(call: typer.Context, archive: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")]) -> None:
    """Unpack a backup into a folder that has no store yet. Files that exist are kept."""
    from pricedawn.local import backup

    for path in backup.restore(archive, folder_of(call)):
        warn(f"Kept {path}, which was there already. The backup holds another version of it.")
    say(f"Restored into {folder_of(call)}")

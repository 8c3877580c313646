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
def restore(
    call: typer.Context,
    archive: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")],
    keep_keys: Annotated[
        bool, typer.Option("--keep-keys", help="Bring back its API keys, even those revoked since.")
    ] = False,
) -> None:
    """Unpack a backup into a folder that has no store yet. Files that exist are kept."""
    from pricedawn.local import backup

    restored = backup.restore(archive, folder_of(call), keep_keys=keep_keys)
    for path in restored.kept_files:
        warn(f"Kept {path}, which was there already. The backup holds another version of it.")
    if restored.ended_keys:
        warn(
            f"These API keys were left out, since any may have been revoked: {', '.join(restored.ended_keys)}. "
            "Make new ones with `api-key create`, or restore into another folder with --keep-keys."
        )
    say(f"Restored into {folder_of(call)}")

"""Which installation a command works on."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from pricedawn.jobs.context import Context


@dataclass(frozen=True)
class Target:
    folder: Path


def folder_of(call: typer.Context) -> Path:
    target: Target = call.obj
    return target.folder


def open_context(call: typer.Context) -> "Context":
    """The installation that the global options name, open until the command ends."""
    from pricedawn.local.workspace import open_workspace

    context = open_workspace(folder_of(call))
    call.call_on_close(context.store.close)
    return context

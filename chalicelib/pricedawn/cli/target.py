"""Which installation a command works on."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from pricedawn.language.errors import UserError

if TYPE_CHECKING:
    from pricedawn.aws.deployment import Deployment
    from pricedawn.aws.stack import Stack
    from pricedawn.jobs.context import Context


@dataclass(frozen=True)
class Target:
    folder: Path
    stage: str | None = None  # a stack on AWS, in place of the folder


def folder_of(call: typer.Context) -> Path:
    target: Target = call.obj
    return target.folder


def open_context(call: typer.Context) -> "Context":
    """The installation that the global options name, open until the command ends."""
    return open_folder(call) if call.obj.stage is None else open_stage(call).context


def open_folder(call: typer.Context) -> "Context":
    from pricedawn.local.workspace import open_workspace

    context = open_workspace(folder_of(call))
    call.call_on_close(context.store.close)
    return context


def open_stage(call: typer.Context) -> "Deployment":
    stack = stack_of(call)
    from pricedawn.aws.deployment import open_deployment
    from pricedawn.cli.output import warn

    deployment = open_deployment(stack)
    if deployment.settings_problem:
        warn(f"{deployment.settings_problem} The last good settings are in use.")
    return deployment


def stack_of(call: typer.Context) -> "Stack":
    """Call it before importing anything from `pricedawn.aws`, whose libraries are an extra."""
    if call.obj.stage is None:
        command = call.command_path.partition(" ")[2]
        raise UserError(f"This works on a stack on AWS. Name it: pricedawn --stage prod {command}")
    if not all(map(find_spec, ("boto3", "pynamodb"))):
        raise UserError('--stage needs the libraries for AWS. In the clone of pricedawn, run: pip install ".[aws]"')
    from pricedawn.aws.stack import find_stack

    return find_stack(call.obj.stage)

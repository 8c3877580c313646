"""Which installation a command works on."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from pricedawn.cli.output import warn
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
    """Give the folder that -C names."""
    target: Target = call.obj
    return target.folder


def stage_of(call: typer.Context) -> str | None:
    """Give the stage that --stage names, if any."""
    target: Target = call.obj
    return target.stage


def open_context(call: typer.Context) -> "Context":
    """Open the stack if a stage is named, and otherwise the folder."""
    if stage_of(call) is None:
        return open_folder(call)
    return open_stage(call).context


def open_folder(call: typer.Context) -> "Context":
    """Open the folder until the command ends."""
    from pricedawn.local.workspace import open_workspace

    context = open_workspace(folder_of(call))
    call.call_on_close(context.store.close)
    return context


def open_stage(call: typer.Context) -> "Deployment":
    """Open the stack, and warn if its latest settings are broken."""
    stack = stack_of(call)
    from pricedawn.aws.deployment import open_deployment

    deployment = open_deployment(stack)
    if deployment.settings_problem:
        warn(f"{deployment.settings_problem} The last good settings are in use.")
    return deployment


def stack_of(call: typer.Context) -> "Stack":
    """Find the stack. Call it before importing from `pricedawn.aws`: it checks that the libraries are installed."""
    stage = stage_of(call)
    if stage is None:
        command = call.command_path.partition(" ")[2]
        raise UserError(f"This works on a stack on AWS. Name it: pricedawn --stage prod {command}")
    if not find_spec("boto3") or not find_spec("pynamodb"):
        raise UserError('--stage needs the libraries for AWS. In the clone of pricedawn, run: pip install ".[aws]"')
    from pricedawn.aws.stack import find_stack

    return find_stack(stage)

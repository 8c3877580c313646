"""`upload` and `copy`: between a folder and a stack on AWS."""

from contextlib import suppress
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import notices, say, warn
from pricedawn.cli.target import folder_of, open_folder, open_stage, stack_of

if TYPE_CHECKING:
    from pricedawn.settings.root import Settings

commands = typer.Typer()


class UploadPart(StrEnum):
    SETTINGS = "settings"
    CATALOG = "catalog"


class Direction(StrEnum):
    TO_AWS = "to-aws"
    FROM_AWS = "from-aws"


@commands.command(rich_help_panel="On AWS")
def upload(
    call: typer.Context,
    only: Annotated[UploadPart | None, typer.Argument(help="Leave it out for both.", show_default=False)] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Take a catalogue that has shrunk a lot.")] = False,
) -> None:
    """Check the folder's settings and catalogue, and put them to use on the stack."""
    stack = stack_of(call)
    from pricedawn.aws.upload import upload as upload_folder
    from pricedawn.local.files import Folder

    with_settings = only is not UploadPart.CATALOG
    with_catalog = only is not UploadPart.SETTINGS
    folder = Folder(folder_of(call))
    uploaded = upload_folder(stack, folder, settings=with_settings, catalog=with_catalog, accept_shrink=accept)
    for place in uploaded.places:
        say(f"Uploaded {place}")
    if uploaded.catalog:
        say(f"Products in the catalogue: {len(uploaded.catalog.products):,}.")
        problems = uploaded.catalog.problems
        if problems:
            warn(f"Problems in it: {len(problems):,}. The first is in {problems[0]}")
    for problem in uploaded.old_lists:
        warn(str(problem))
    for name in uploaded.absent:
        warn(f"The settings name {name}, which is not in the bucket.")
    if with_settings:
        _warn_of_mail_problems(uploaded.settings)


def _warn_of_mail_problems(settings: "Settings") -> None:
    from pricedawn.aws.clients import AwsUnavailable
    from pricedawn.aws.mail_checks import mail_problems

    with suppress(AwsUnavailable):  # whoever uploads need not be allowed to ask SES
        for problem in mail_problems(settings):
            warn(f"Mail will fail. {problem}")


@commands.command(rich_help_panel="On AWS")
def copy(call: typer.Context, direction: Annotated[Direction, typer.Argument(show_default=False)]) -> None:
    """Merge the folder's history and reports into the stack's, or the other way. It is safe to repeat."""
    from pricedawn.jobs.admin.copy_installation import copy_installation

    on_aws = open_stage(call).context
    if direction is Direction.TO_AWS:
        source = open_folder(call)
        destination = on_aws
    else:
        source = on_aws
        destination = open_folder(call)
    with notices.status("Copying. The destination's crawl is paused meanwhile.") as spinner:
        copied, files = copy_installation(source, destination, lambda so_far: spinner.update(f"{so_far.read:,} items"))
    kinds = ", ".join(f"{count:,} {name}" for name, count in sorted(copied.written.items()))
    items = f"{copied.written.total():,}"
    if kinds:
        items += f" ({kinds})"
    say(f"Items written: {items}. Files written: {files:,}.")

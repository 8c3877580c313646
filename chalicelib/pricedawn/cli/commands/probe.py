"""`probe`: what a night would do at a shop."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from pricedawn.cli.output import notices, plain, print_records
from pricedawn.cli.target import folder_of, open_folder, stack_of
from pricedawn.language.errors import UserError
from pricedawn.store import file_names

commands = typer.Typer()


@commands.command(rich_help_panel="Get started")
def probe(
    call: typer.Context,
    url: Annotated[str, typer.Argument(help="The shop's address, or a site's name.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON record.")] = False,
) -> None:
    """Say in a minute what a night would do at a shop. Exits 1 if it would read no prices.

    With --stage it asks from a deployed fetcher, whose address a shop may treat differently.
    """
    from pricedawn.cli.probe_view import print_probe
    from pricedawn.model.probe import OK

    ask = _probe_from_here if call.obj.stage is None else _probe_from_a_fetcher
    result = ask(call, url)
    if as_json:
        print_records([result])
    else:
        print_probe(result)
    if result["outcome"] != OK:
        raise typer.Exit(1)


def _probe_from_a_fetcher(call: typer.Context, url: str) -> dict[str, Any]:
    stack = stack_of(call)
    from pricedawn.aws.probing import probe_from_fetcher

    return probe_from_fetcher(stack, url)


def _probe_from_here(call: typer.Context, url: str) -> dict[str, Any]:
    from pricedawn.jobs.crawl import probe as job
    from pricedawn.local.liveness import Runs
    from pricedawn.settings.parse import SETTINGS_FILE

    settings = folder_of(call) / SETTINGS_FILE
    if not settings.exists():
        raise UserError(
            f"{settings}: no such file. A probe visits the shop under your bot's name, which the settings give: "
            "run `pricedawn init` and fill in [bot], or name the folder with -C."
        )
    context = open_folder(call)
    notices.print(plain(f"Visiting as {context.settings.bot.user_agent} ..."), soft_wrap=True)
    runs = Runs(Path(context.files.locate(file_names.RUN_LOCKS)))
    with runs.announce() as run_name:  # so that a crawl can tell whether our lease is still in use
        worker = replace(job.probe_worker(context, f"{run_name}/probe"), is_alive=runs.is_alive)
        return job.probe(context, url, worker)

"""`demo`: the real pipeline on invented shops."""

import threading
from contextlib import closing, suppress
from typing import Annotated

import typer

from pricedawn.cli.commands.crawl import run_and_print
from pricedawn.cli.commands.watch import watch_and_print
from pricedawn.cli.output import notices, say
from pricedawn.cli.target import folder_of
from pricedawn.language.word_files import Language

commands = typer.Typer()


@commands.command(rich_help_panel="Get started")
def demo(
    call: typer.Context,
    language: Annotated[Language, typer.Option(help="The report's language.")] = "en",
    keep_open: Annotated[
        bool, typer.Option("--keep-open", help="Serve the shops until Ctrl-C, so links work.")
    ] = False,
) -> None:
    """Crawl invented shops on this machine, and leave their report in ./pricedawn-demo."""
    from pricedawn.demo.story import NIGHTS, DemoClock, live_the_past, open_market, set_up
    from pricedawn.local.workspace import open_workspace

    folder = folder_of(call) / "pricedawn-demo"
    clock = DemoClock()
    with open_market(clock) as addresses:
        set_up(folder, addresses, language)
        context = open_workspace(folder, clock)
        with closing(context.store):
            notices.print(f"Opened {len(addresses)} invented shops. Crawling them for {NIGHTS} nights ...")
            live_the_past(context, clock)
            run_and_print(context)
            notices.print("At noon a rival cuts some prices. Checking the watchlist, as `pricedawn watch` does ...")
            clock.is_past_noon = True
            watch_and_print(context, check_all=True)
        say(f"Look further with: pricedawn -C {folder} export comparison")
        if keep_open:
            notices.print("The shops stay open until Ctrl-C.")
            with suppress(KeyboardInterrupt):
                threading.Event().wait()

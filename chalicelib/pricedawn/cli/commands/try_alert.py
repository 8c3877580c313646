"""`test-alert`: show whether a watchlist's alerts get through."""

from typing import Annotated

import typer

from pricedawn.cli.output import fail, say
from pricedawn.cli.target import open_context
from pricedawn.language.errors import UserError

commands = typer.Typer()


@commands.command("test-alert", rich_help_panel="Control")
def try_alert(
    call: typer.Context, name: Annotated[str, typer.Argument(metavar="WATCHLIST", help="The watchlist's name.")]
) -> None:
    """Send an invented alert to a watchlist's readers and webhook. If it gets through, a stopped webhook resumes."""
    from pricedawn.jobs.watch.outbox import channels_of
    from pricedawn.jobs.watch.sample_alert import send_test_alert
    from pricedawn.jobs.watch.watchlists import find_watchlist

    context = open_context(call)
    watchlist = find_watchlist(context, name)
    channels = channels_of(watchlist)
    if not channels:
        raise UserError(f'"{watchlist.name}" has nobody to alert. Give it `to` or `webhook`.')
    has_failed = False
    for channel in channels:
        try:
            file = send_test_alert(context, watchlist, channel)
        except UserError as error:
            fail(str(error))
            has_failed = True
            continue
        if file:
            say(f"No mail server is set under [report.smtp], so the email is in {context.files.locate(file)}")
        else:
            say(f"The test alert was sent by {channel}.")
    if has_failed:
        raise typer.Exit(1)

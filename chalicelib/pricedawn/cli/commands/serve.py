"""`serve` and `link`: the web side on this machine, and the links that open it."""

from typing import Annotated

import typer

from pricedawn.cli.output import notices, say, warn
from pricedawn.cli.target import open_context
from pricedawn.language.errors import UserError

commands = typer.Typer()

HOST = "127.0.0.1"
PORT = 8040
DEFAULT_ADDRESS = f"http://{HOST}:{PORT}"


@commands.command(rich_help_panel="Look inside")
def serve(
    call: typer.Context,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = HOST,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = PORT,
) -> None:
    """Serve the reports, the review queue and the bot's page, until Ctrl-C."""
    from pricedawn.jobs.access.links import entry_link, public_address
    from pricedawn.local.web_server import ContextReloader, WebServer
    from pricedawn.model.access import Role

    context = open_context(call)
    try:
        server = WebServer(host, port, ContextReloader(context).current)
    except OSError as error:
        raise UserError(
            f"Can't listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from None
    if host not in (HOST, "localhost", "::1"):
        warn("Other machines can reach this, and it speaks plain HTTP. Put a proxy with HTTPS in front of it.")
    say(f"Serving at {server.url}. Ctrl-C stops it.")
    if notices.is_terminal:
        say(f"To read: {entry_link(context, server.url, Role.READER)}")
        say(f"To edit: {entry_link(context, server.url, Role.EDITOR)}")
    else:  # the output goes to a log, which is no place for a link
        command = "pricedawn link"
        if not public_address(context) and server.url != DEFAULT_ADDRESS:
            command += f" --url {server.url}"
        say(f"`{command}` prints a link to read, and with --editor one to edit.")
    server.serve_until_interrupted()


@commands.command(rich_help_panel="Look inside")
def link(
    call: typer.Context,
    editor: Annotated[bool, typer.Option("--editor", help="A link that can also review, upload and edit.")] = False,
    url: Annotated[str | None, typer.Option(help="Where the pages are, if not where the settings say.")] = None,
) -> None:
    """Print a signed link to the web pages."""
    from pricedawn.jobs.access.links import entry_link, public_address
    from pricedawn.model.access import Role
    from pricedawn.text.urls import clean_url

    if url and not clean_url(url):
        raise UserError(f'--url: write a whole web address, such as "{DEFAULT_ADDRESS}".')
    context = open_context(call)
    base = url or public_address(context) or DEFAULT_ADDRESS
    role = Role.EDITOR if editor else Role.READER
    say(entry_link(context, base.rstrip("/"), role))

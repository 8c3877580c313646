"""`serve` and `link`: the web side on this machine, and the links that open it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import notices, say, warn
from pricedawn.cli.target import open_context
from pricedawn.language.errors import UserError

if TYPE_CHECKING:
    from pricedawn.jobs.context import Context

commands = typer.Typer()

HOST, PORT = "127.0.0.1", 8040


@commands.command(rich_help_panel="Look inside")
def serve(
    call: typer.Context,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = HOST,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = PORT,
) -> None:
    """Serve the reports, the review queue and the bot's page, until Ctrl-C."""
    from pricedawn.jobs.access.links import entry_link, public_address
    from pricedawn.model.access import Role
    from pricedawn.web.server import WebServer

    context = open_context(call)
    try:
        server = WebServer(host, port, _following_the_settings(context))
    except OSError as error:
        raise UserError(
            f"Can't listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from None
    with server, suppress(KeyboardInterrupt):
        if host not in (HOST, "localhost", "::1"):
            warn("Other machines can reach this, and it speaks plain HTTP. Put a proxy with HTTPS in front of it.")
        say(f"Serving at {server.url}. Ctrl-C stops it.")
        if notices.is_terminal:
            say(f"To read: {entry_link(context, server.url, Role.READER)}")
            say(f"To edit: {entry_link(context, server.url, Role.EDITOR)}")
        else:  # the output goes to a log, which is no place for a link
            elsewhere = (
                "" if public_address(context) or server.url == f"http://{HOST}:{PORT}" else f" --url {server.url}"
            )
            say(f"`pricedawn link{elsewhere}` prints a link to read, and with --editor one to edit.")
        server.serve_forever()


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
        raise UserError(f'--url: write a whole web address, such as "http://{HOST}:{PORT}".')
    context = open_context(call)
    base = url or public_address(context) or f"http://{HOST}:{PORT}"
    say(entry_link(context, base.rstrip("/"), Role.EDITOR if editor else Role.READER))


def _following_the_settings(context: "Context") -> Callable[[], "Context"]:
    """So that a new site can be pasted for, and a removed editor is locked out, with no restart."""
    from pricedawn.local.mail import mail_sender
    from pricedawn.settings.parse import SETTINGS_FILE, parse_settings

    files = context.files
    read_at = files.modified_at(SETTINGS_FILE)

    def current() -> "Context":
        nonlocal context, read_at
        if (modified := files.modified_at(SETTINGS_FILE)) != read_at:
            try:
                settings = parse_settings(files.read(SETTINGS_FILE) or b"", files.locate(SETTINGS_FILE))
                context = replace(context, settings=settings, send_mail=mail_sender(settings, context.secrets))
            except UserError as error:
                warn(f"The last good settings stay in use. {error}")
            read_at = modified
        return context

    return current

"""`signing-key`: a key for Web Bot Auth."""

import typer

from pricedawn.cli.output import notices, say

commands = typer.Typer()


@commands.command("signing-key", rich_help_panel="Control")
def signing_key() -> None:
    """Print a new private key with which the bot can sign its requests (Web Bot Auth)."""
    from pricedawn.fetch.signing import new_key

    say(new_key())
    notices.print(
        "Keep this key in a secret, such as the environment variable PRICEDAWN_BOT_KEY, and add under [bot]:\n"
        '  signing_secret = "PRICEDAWN_BOT_KEY"',
        soft_wrap=True,
    )

"""The bot's signing key, and the directory that lets shops check its signatures."""

import logging
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from pricedawn.jobs.context import Context
from pricedawn.model.access import ADDRESS_SECRET
from pricedawn.model.address import authority_of

if TYPE_CHECKING:
    from pricedawn.fetch.signing import Signer

log = logging.getLogger(__name__)

DIRECTORY_PATH = "/.well-known/http-message-signatures-directory"
DEPLOYED_KEY_SECRET = "PRICEDAWN_BOT_KEY"  # the deploy makes it
_AUTHORITY = re.compile(r"[A-Za-z0-9.:\[\]-]{1,260}")


def load_signer(context: Context) -> "Signer | None":
    """Give what signs our requests, or None when signing is off. A key that can't be used gives a warning and None."""
    secret_name = _key_secret(context)
    if not secret_name:
        return None
    return _signer(secret_name, context.secrets.get(secret_name), _directory_server(context))


def key_directory(context: Context, authority: str) -> tuple[bytes, dict[str, str]] | None:
    """Give the body and headers for DIRECTORY_PATH, or None when signing is off. `authority` is the Host header."""
    signer = load_signer(context)
    if not signer:
        return None
    if not _AUTHORITY.fullmatch(authority):
        authority = authority_of(_directory_server(context))
    return signer.directory(authority, context.clock.now())


def _key_secret(context: Context) -> str | None:
    """Name the secret that signs. With none in the settings it is the deploy's, where our web side can publish it."""
    bot = context.settings.bot
    if not bot.sign:
        return None
    if bot.signing_secret:
        return bot.signing_secret
    if context.secrets.get(ADDRESS_SECRET) and context.secrets.get(DEPLOYED_KEY_SECRET):
        return DEPLOYED_KEY_SECRET
    return None


def _directory_server(context: Context) -> str:
    """Give the address for Signature-Agent. The deploy's key is on our web side, wherever `info_url` points."""
    bot = context.settings.bot
    if bot.signature_agent:
        return bot.signature_agent
    if bot.signing_secret:
        return bot.info_url
    return context.secrets.get(ADDRESS_SECRET) or bot.info_url


@lru_cache(maxsize=4)  # so that a warning comes once, not for each site
def _signer(secret_name: str, key: str | None, agent: str) -> "Signer | None":
    from pricedawn.fetch.signing import Signer  # cryptography is slow to import

    cause = "is not set"
    if key:
        try:
            return Signer(key, agent)
        except ValueError:
            cause = "holds no Ed25519 private key"
    log.warning(
        "Requests go unsigned, since the secret %s %s. `pricedawn signing-key` makes a key.", secret_name, cause
    )
    return None

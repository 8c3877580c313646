"""The bot's signing key, and the directory that lets shops check its signatures."""

import logging
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from pricedawn.jobs.context import Context
from pricedawn.model.address import origin_of

if TYPE_CHECKING:
    from pricedawn.fetch.signing import Signer

log = logging.getLogger(__name__)

DIRECTORY_PATH = "/.well-known/http-message-signatures-directory"
_AUTHORITY = re.compile(r"[A-Za-z0-9.:\[\]-]{1,260}")


def load_signer(context: Context) -> "Signer | None":
    """None when signing is off. A key that can't be used is a warning, and we go unsigned."""
    bot = context.settings.bot
    if not bot.signing_secret:
        return None
    return _signer(bot.signing_secret, context.secrets.get(bot.signing_secret), bot.signature_agent or bot.info_url)


def key_directory(context: Context, authority: str) -> tuple[bytes, dict[str, str]] | None:
    """The body and headers that answer DIRECTORY_PATH, or None when signing is off. `authority` is the Host header."""
    if not (signer := load_signer(context)):
        return None
    if not _AUTHORITY.fullmatch(authority):
        bot = context.settings.bot
        authority = origin_of(bot.signature_agent or bot.info_url).partition("://")[2]
    return signer.directory(authority, context.clock.now())


@lru_cache(maxsize=4)  # so that a warning comes once, not for each site
def _signer(name: str, key: str | None, agent: str) -> "Signer | None":
    from pricedawn.fetch.signing import Signer  # cryptography is slow to import

    try:
        return Signer(key or "", agent)
    except ValueError:
        cause = "holds no Ed25519 private key" if key else "is not set"
        log.warning("Requests go unsigned, since the secret %s %s. `pricedawn signing-key` makes a key.", name, cause)
        return None

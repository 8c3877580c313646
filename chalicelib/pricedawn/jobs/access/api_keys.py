"""Make, list and revoke the API's keys, and say what a key opens."""

import hashlib
import re
import secrets
from dataclasses import dataclass

from pricedawn.jobs.context import Context
from pricedawn.jobs.watch.watchlists import find_watchlist, load_watchlists
from pricedawn.language.errors import UserError
from pricedawn.model.access import ApiKey
from pricedawn.settings.watch import Watchlist
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.api_keys import API_KEYS
from pricedawn.text.names import name_key

_KEY = re.compile(r"pdk_[0-9a-f]{48}")  # nothing in it needs escaping in an address, or stops a double click
_NAME = re.compile(r"[^\W_][\w .@\-]{0,59}")


@dataclass(frozen=True, kw_only=True)
class KeyGrant:
    """What a key opens now."""

    watchlist: Watchlist | None  # None: every product
    show_costs: bool

    @property
    def hides_rivals(self) -> bool:
        """Whether its watchlist names the only rivals that it shows."""
        return bool(self.watchlist and self.watchlist.site)

    def shows_rival(self, name: str) -> bool:
        return self.watchlist is None or self.watchlist.follows(name)

    @property
    def is_limited(self) -> bool:
        return self.watchlist is not None or not self.show_costs


def create_key(context: Context, name: str, *, watchlist: str | None = None, show_costs: bool = True) -> str:
    """Store a new key's hash, and give the key. Raises UserError for a bad or taken name, or an unknown watchlist."""
    if not _NAME.fullmatch(name):
        raise UserError("A key's name has up to 60 letters, digits, spaces, dots and hyphens, such as power-bi.")
    if _keys_called(context, name):
        raise UserError(f'There is already a key called "{name}". Revoke it, or choose another name.')
    limited_to = None if watchlist is None else find_watchlist(context, watchlist)
    key = f"pdk_{secrets.token_hex(24)}"
    stored = ApiKey(
        digest=_digest(key),
        name=name,
        created_at=context.clock.now(),
        # A watchlist that shows costs only later must not give them to a key that was handed out without.
        show_costs=show_costs and (limited_to is None or limited_to.show_costs),
        watchlist=limited_to.key if limited_to else None,
        watchlist_is_saved=bool(limited_to and limited_to.is_saved),
    )
    context.store.put(API_KEYS, [stored])
    return key


def list_keys(context: Context) -> list[ApiKey]:
    return sorted(context.store.query(API_KEYS, CONTROL), key=lambda key: name_key(key.name))


def revoke_key(context: Context, name: str) -> None:
    """Delete the key with this name. The error does not repeat the name, which may be a key pasted by mistake."""
    keys = _keys_called(context, name)
    if not keys:
        raise UserError("No key has that name. `pricedawn api-key list` shows the names.")
    context.store.delete(API_KEYS, CONTROL, [key.digest for key in keys])


def verify_key(context: Context, key: str) -> KeyGrant | None:
    """Give what the key opens, or None. The store is not even asked about text that is no key."""
    if not _KEY.fullmatch(key):
        return None
    stored = context.store.get(API_KEYS, CONTROL, _digest(key))
    return grant_of(context, stored) if stored else None


def grant_of(context: Context, key: ApiKey) -> KeyGrant | None:
    """Give None if the key's watchlist is gone. One that an editor saved can't stand in for one in the settings."""
    if key.watchlist is None:
        return KeyGrant(watchlist=None, show_costs=key.show_costs)
    for watchlist in load_watchlists(context):
        if watchlist.key == key.watchlist and (key.watchlist_is_saved or not watchlist.is_saved):
            return KeyGrant(watchlist=watchlist, show_costs=key.show_costs and watchlist.show_costs)
    return None


def _keys_called(context: Context, name: str) -> list[ApiKey]:
    return [key for key in list_keys(context) if name_key(key.name) == name_key(name)]


def _digest(key: str) -> str:
    """A key is 192 random bits, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(key.encode()).hexdigest()

"""Tokens: ROLE.EXPIRY.SIGNATURE, or ROLE.EXPIRY.WATCHLIST.SIGNATURE for one that is limited to a watchlist.

The signature also covers the pair, day or person that it is for.
"""

import hmac
import json
import re
from base64 import urlsafe_b64encode
from collections.abc import Iterable
from datetime import UTC, date, datetime

from pricedawn.model.access import LinkGrant, Pair, Role

_TOKEN = re.compile(
    r"(?P<role>[brepwl])\.(?P<expiry>[0-9a-f]{1,9})(\.(?P<watchlist>[0-9a-f]{16}))?\.[\w-]{21}", re.ASCII
)
_SIGNATURE_LENGTH = 21  # 126 bits: a report holds one for every match


def sign(secret: bytes, grant: LinkGrant) -> str:
    """Make the token for a grant. Links that are already out depend on the exact text that is signed."""
    head = f"{grant.role}.{int(grant.expires.timestamp()):x}"
    if grant.watchlist:
        head += f".{grant.watchlist}"
    pair = grant.pair and (grant.pair.site, grant.pair.offer_id, grant.pair.sku)
    day = grant.day and str(grant.day)
    signed_text = json.dumps([head, pair, day, grant.editor or grant.buyer])
    digest = hmac.digest(secret, signed_text.encode(), "sha256")
    signature = urlsafe_b64encode(digest).decode()[:_SIGNATURE_LENGTH]
    return f"{head}.{signature}"


def looks_like_token(text: str) -> bool:
    return bool(_TOKEN.fullmatch(text))


def verify(
    secret: bytes, token: str, *, pair: Pair, day: date | None, editors: Iterable[str], buyers: Iterable[str] = ()
) -> LinkGrant | None:
    """Give what the token grants, expired or not, or None if we never signed it.

    `pair` and `day` are those in the link's address. Whoever left `editors` or `buyers` is granted nothing.
    """
    parts = _TOKEN.fullmatch(token)
    if not parts:
        return None
    role = Role(parts["role"])
    expires = datetime.fromtimestamp(int(parts["expiry"], 16), UTC)
    if role is Role.PAIR:
        candidates = [LinkGrant(role, expires, pair=pair)]
    elif role is Role.WORKBOOK:
        candidates = [LinkGrant(role, expires, day=day, watchlist=parts["watchlist"])]
    elif role is Role.WATCHLIST:
        candidates = [LinkGrant(role, expires, watchlist=parts["watchlist"])]
    elif role is Role.EDITOR:  # a link that was printed names no editor
        candidates = [LinkGrant(role, expires, editor=editor) for editor in (None, *editors)]
    elif role is Role.BUYER:
        candidates = [LinkGrant(role, expires, buyer=buyer) for buyer in buyers]
    else:
        candidates = [LinkGrant(role, expires)]
    for grant in candidates:
        if hmac.compare_digest(sign(secret, grant), token):
            return grant
    return None

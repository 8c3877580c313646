"""Tokens: ROLE.EXPIRY.SIGNATURE. The signature also covers the pair, day or editor that it is for."""

import hmac
import json
import re
from base64 import urlsafe_b64encode
from collections.abc import Iterable
from datetime import UTC, date, datetime

from pricedawn.model.access import LinkGrant, Pair, Role

_TOKEN = re.compile(r"([repw])\.([0-9a-f]{1,9})\.[\w-]{21}", re.ASCII)
_SIGNATURE_LENGTH = 21  # 126 bits: a report holds one for every match


def sign(secret: bytes, grant: LinkGrant) -> str:
    head = f"{grant.role}.{int(grant.expires.timestamp()):x}"
    pair = grant.pair and (grant.pair.site, grant.pair.offer_id, grant.pair.sku)
    signed = json.dumps([head, pair, grant.day and str(grant.day), grant.editor])
    signature = hmac.digest(secret, signed.encode(), "sha256")
    return f"{head}.{urlsafe_b64encode(signature).decode()[:_SIGNATURE_LENGTH]}"


def looks_like_token(text: str) -> bool:
    return bool(_TOKEN.fullmatch(text))


def verify(secret: bytes, token: str, pair: Pair, day: date | None, editors: Iterable[str]) -> LinkGrant | None:
    """What we granted, expired or not. The link of someone who is no longer among the editors grants nothing."""
    if not (parts := _TOKEN.fullmatch(token)):
        return None
    role, expires = Role(parts[1]), datetime.fromtimestamp(int(parts[2], 16), UTC)
    holders = (None, *editors) if role is Role.EDITOR else (None,)
    subject = (pair if role is Role.PAIR else None, day if role is Role.WORKBOOK else None)
    grants = (LinkGrant(role, expires, *subject, holder) for holder in holders)
    return next((grant for grant in grants if hmac.compare_digest(sign(secret, grant), token)), None)

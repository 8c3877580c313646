"""MercadoLibre's addresses and replies."""

import base64
import hashlib
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from urllib.parse import parse_qs, urlencode, urlsplit

import msgspec

from pricedawn.language.errors import UserError
from pricedawn.model.demand import MercadoLibreGrant, TrendList

CONNECT = "Run `pricedawn demand connect`."
SITES = {"AR": "MLA", "BR": "MLB", "CL": "MLC", "CO": "MCO", "MX": "MLM", "PE": "MPE", "UY": "MLU"}
_DOMAINS = {"BR": "mercadolivre.com.br", "CL": "mercadolibre.cl"}
_PARTS = {"fastest growing": slice(10), "most searched": slice(10, 30), "most popular": slice(30, 50)}
_ADVICE = {
    "invalid_grant": f"The permission has expired, was withdrawn or was used already. {CONNECT}",
    "invalid_client": "Check client_id and the client secret.",
}


@dataclass(frozen=True, slots=True)
class _Trend:
    keyword: str


@dataclass(frozen=True, slots=True)
class _Tokens:
    access_token: str = field(repr=False)
    expires_in: int
    refresh_token: str | None = field(default=None, repr=False)


def consent_url(
    base: str | None, country: str, client_id: str, redirect_uri: str, state: str, verifier: str | None
) -> str:
    base = base or f"https://auth.{_DOMAINS.get(country, f'mercadolibre.com.{country.lower()}')}"
    query = {"response_type": "code", "client_id": client_id, "redirect_uri": redirect_uri, "state": state}
    if verifier:
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
        query |= {"code_challenge": challenge, "code_challenge_method": "S256"}
    return f"{base.rstrip('/')}/authorization?{urlencode(query)}"


def code_in(address: str, state: str) -> str:
    """The one-time code in the address that the browser was sent back to."""
    query = parse_qs(urlsplit(f"?{address.strip().partition('?')[2]}").query)
    if "code" not in query:
        raise UserError("That address has no code in it. Allow the application, then paste the whole address.")
    if query.get("state") != [state]:
        raise UserError(f"That address belongs to another attempt. {CONNECT}")
    return query["code"][0]


def read_grant(status: int, body: bytes, client_id: str, now: datetime) -> MercadoLibreGrant:
    if status != 200:
        raise refusal(status, body)
    try:
        tokens = msgspec.json.decode(body, type=_Tokens, strict=False)
    except msgspec.DecodeError:
        raise UserError("MercadoLibre's answer holds no token.") from None
    if not tokens.refresh_token:
        raise UserError(f"MercadoLibre gave no refresh token. Turn on offline_access in the application. {CONNECT}")
    expires_at = now + timedelta(seconds=tokens.expires_in)
    return MercadoLibreGrant(
        client_id=client_id, access_token=tokens.access_token, refresh_token=tokens.refresh_token, expires_at=expires_at
    )


def read_trends(status: int, body: bytes, source: str) -> tuple[TrendList, ...]:
    """A whole answer is three lists in a row. Nothing says where the lists of a shorter one end, so it stays one."""
    if status != 200:
        raise refusal(status, body)
    try:
        keywords = tuple(trend.keyword for trend in msgspec.json.decode(body, type=list[_Trend]))
    except msgspec.DecodeError:
        keywords = ()
    if not keywords:
        raise UserError("MercadoLibre's answer holds no keywords.")
    if len(keywords) != 50:
        return (TrendList(source, keywords[:200]),)
    return tuple(TrendList(f"{source}: {name}", keywords[part]) for name, part in _PARTS.items())


def refusal(status: int, body: bytes) -> UserError:
    """Only the error's code is repeated: its message can quote a token."""
    code = found[1].decode() if (found := re.search(rb'"error"\s*:\s*"([a-z_]{1,40})"', body)) else None
    advice = _ADVICE.get(code or "") or {401: CONNECT, 404: "Check the country and the category."}.get(status, "")
    return UserError(f"MercadoLibre answered {status}{f' ({code})' if code else ''}. {advice}".strip())

"""MercadoLibre's addresses and replies."""

import base64
import hashlib
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from urllib.parse import parse_qs, urlencode, urlsplit

import msgspec

from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.demand import MercadoLibreGrant, TrendList

SITE_IDS = {"AR": "MLA", "BR": "MLB", "CL": "MLC", "CO": "MCO", "MX": "MLM", "PE": "MPE", "UY": "MLU"}
WAIT_WHEN_FORBIDDEN = timedelta(days=7)  # many refusals can get an application blocked
_IRREGULAR_DOMAINS = {"BR": "mercadolivre.com.br", "CL": "mercadolibre.cl"}
_KEYWORDS_IN_A_WHOLE_ANSWER = 50
_MAX_KEYWORDS = 200
_ERROR_CODE = re.compile(rb'"(?:error|code)"\s*:\s*"([A-Za-z_]{1,60})"')  # newer replies have `code`
_APPLICATION_REFUSED = ("unauthorized_application", "unauthorized_client")


@dataclass(frozen=True, slots=True)
class _Trend:
    keyword: str


@dataclass(frozen=True, slots=True)
class _Tokens:
    access_token: str = field(repr=False)
    expires_in: int
    refresh_token: str | None = field(default=None, repr=False)


def consent_url(
    *, base: str | None, country: str, client_id: str, redirect_uri: str, state: str, verifier: str | None
) -> str:
    """Give the address at which the merchant allows the application. `verifier` is the secret of PKCE."""
    if not base:
        domain = _IRREGULAR_DOMAINS.get(country, f"mercadolibre.com.{country.lower()}")
        base = f"https://auth.{domain}"
    query = {"response_type": "code", "client_id": client_id, "redirect_uri": redirect_uri, "state": state}
    if verifier:
        hashed = hashlib.sha256(verifier.encode()).digest()
        query["code_challenge"] = base64.urlsafe_b64encode(hashed).decode().rstrip("=")
        query["code_challenge_method"] = "S256"
    return f"{base.rstrip('/')}/authorization?{urlencode(query)}"


def code_in(address: str, state: str) -> str:
    """Take the one-time code from the address that the browser was sent back to."""
    from_question_mark = "?" + address.strip().partition("?")[2]
    query = parse_qs(urlsplit(from_question_mark).query)
    if "code" not in query:
        raise UserError("That address has no code in it. Allow the application, then paste the whole address.")
    if query.get("state") != [state]:
        raise UserError("That address belongs to another attempt. Run `pricedawn demand connect`.")
    return query["code"][0]


def read_grant(status: int, body: bytes, *, client_id: str, now: datetime) -> MercadoLibreGrant:
    """Read the answer to a request for tokens. Raises UserError."""
    if status != 200:
        raise UserError(refusal(status, body))
    try:
        tokens = msgspec.json.decode(body, type=_Tokens, strict=False)
    except msgspec.DecodeError:
        raise UserError(Problem.of("mercadolibre.no_token")) from None
    if not tokens.refresh_token:
        raise UserError(Problem.of("mercadolibre.no_refresh_token"))
    return MercadoLibreGrant(
        client_id=client_id,
        access_token=tokens.access_token,
        refresh_token=tokens.refresh_token,
        expires_at=now + timedelta(seconds=tokens.expires_in),
    )


def read_trends(status: int, body: bytes, source: str) -> tuple[TrendList, ...]:
    """Read an answer of trends. Raises UserError.

    A whole answer is three lists in a row. Nothing says where the lists of a shorter one end, so it stays one list.
    """
    if status != 200:
        raise UserError(refusal(status, body))
    try:
        keywords = tuple(trend.keyword for trend in msgspec.json.decode(body, type=list[_Trend]))
    except msgspec.DecodeError:
        keywords = ()
    if not keywords:
        raise UserError(Problem.of("mercadolibre.no_keywords"))
    if len(keywords) != _KEYWORDS_IN_A_WHOLE_ANSWER:
        return (TrendList(source, keywords[:_MAX_KEYWORDS]),)
    return (
        TrendList(Problem.of("trends.fastest_growing", source=source), keywords[:10]),
        TrendList(Problem.of("trends.most_searched", source=source), keywords[10:30]),
        TrendList(Problem.of("trends.most_popular", source=source), keywords[30:]),
    )


def refusal(status: int, body: bytes) -> Problem:
    """Say why MercadoLibre refused. Only the error's code is repeated, since its message can quote a token."""
    answer = str(status)
    error_code = None
    found = _ERROR_CODE.search(body)
    if found:
        error_code = found[1].decode()
        answer = f"{status} ({error_code})"
    if error_code == "invalid_grant":
        return Problem.of("mercadolibre.permission_lapsed", answer=answer)
    if error_code == "invalid_client":
        return Problem.of("mercadolibre.bad_client", answer=answer)
    if status == 403 or error_code in _APPLICATION_REFUSED:
        return Problem.of("mercadolibre.forbidden", answer=answer, days=WAIT_WHEN_FORBIDDEN.days)
    if status == 429:
        return Problem.of("mercadolibre.too_many_requests", answer=answer)
    if status == 401:
        return Problem.of("mercadolibre.unauthorized", answer=answer)
    if status == 404:
        return Problem.of("mercadolibre.not_found", answer=answer)
    return Problem.of("mercadolibre.refused", answer=answer)


def forbids_application(problem: StoredProblem | None) -> bool:
    """Tell whether MercadoLibre refused the application itself, so that any other call would be refused too."""
    return isinstance(problem, Problem) and problem.code == "mercadolibre.forbidden"

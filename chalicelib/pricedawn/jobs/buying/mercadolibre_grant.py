"""MercadoLibre's tokens. A refresh token works once, so one worker spends it and stores the next before going on."""

import secrets
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta

from pricedawn.demand.mercadolibre import code_in, consent_url, read_grant
from pricedawn.jobs.context import Context
from pricedawn.jobs.services import ask
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.demand import MercadoLibreGrant
from pricedawn.settings.demand import MercadoLibreSettings
from pricedawn.store.tables.demand import GRANTS, MERCADOLIBRE

_CLAIM_LASTS = timedelta(minutes=2)  # longer than a request, and then it frees the token of a worker that died
_RENEW_BEFORE_EXPIRY = timedelta(minutes=5)
_SAVE_ATTEMPTS = 5


@dataclass(frozen=True)
class Consent:
    """One attempt to get the merchant's permission."""

    url: str
    state: str
    verifier: str | None = field(repr=False)


class _GrantChanged(Exception):
    """Leaves a store's update with nothing written."""


def ask_consent(context: Context, app: MercadoLibreSettings) -> Consent:
    """Make the address that the merchant must open."""
    _client_secret(context, app)  # fail before sending anyone to a browser
    state = secrets.token_urlsafe(16)
    verifier = secrets.token_urlsafe(48) if app.pkce else None
    url = consent_url(
        base=app.auth_url,
        country=app.country,
        client_id=app.client_id,
        redirect_uri=app.redirect_uri,
        state=state,
        verifier=verifier,
    )
    return Consent(url=url, state=state, verifier=verifier)


def connect(context: Context, app: MercadoLibreSettings, consent: Consent, returned_to: str) -> None:
    """Get the first tokens with the code in the address that the browser returned to, and store them."""
    form = {
        "grant_type": "authorization_code",
        "code": code_in(returned_to, consent.state),
        "redirect_uri": app.redirect_uri,
    }
    if consent.verifier:
        form["code_verifier"] = consent.verifier
    grant = _ask_for_tokens(context, app, form)
    context.store.update(GRANTS, MERCADOLIBRE, app.client_id, lambda _: grant)


def access_token(context: Context, app: MercadoLibreSettings, refused: str | None = None) -> str:
    """Give a live token other than `refused`. Renew it if need be, or wait for the worker that is doing so."""
    deadline = context.clock.now() + 2 * _CLAIM_LASTS
    while context.clock.now() < deadline:
        grant = context.store.get(GRANTS, MERCADOLIBRE, app.client_id)
        if not grant:
            raise UserError(Problem.of("mercadolibre.not_connected"))
        now = context.clock.now()
        if grant.access_token != refused and now < grant.expires_at - _RENEW_BEFORE_EXPIRY:
            return grant.access_token
        is_free = not grant.claimed_until or grant.claimed_until <= now
        claimed = replace(grant, claimed_until=now + _CLAIM_LASTS)
        if is_free and _replace_if_unchanged(context, grant, claimed):
            return _renew(context, app, claimed).access_token
        context.clock.sleep(1)
    raise UserError(Problem.of("mercadolibre.still_renewing"))


def _renew(context: Context, app: MercadoLibreSettings, claimed: MercadoLibreGrant) -> MercadoLibreGrant:
    """Spend the refresh token that we have claimed, and store the new tokens."""
    try:
        renewed = _ask_for_tokens(context, app, {"grant_type": "refresh_token", "refresh_token": claimed.refresh_token})
    except UserError:
        _replace_if_unchanged(context, claimed, replace(claimed, claimed_until=None))
        raise

    def newest(stored: MercadoLibreGrant | None) -> MercadoLibreGrant:
        # Even if our claim has lapsed, ours is the only live token, unless someone has connected again.
        if stored and stored.refresh_token != claimed.refresh_token:
            return stored
        return renewed

    for pause_seconds in range(_SAVE_ATTEMPTS):
        context.clock.sleep(pause_seconds)
        with suppress(Exception):  # whatever the store's trouble, this is the only copy
            return context.store.update(GRANTS, MERCADOLIBRE, app.client_id, newest)
    raise UserError(Problem.of("mercadolibre.token_not_stored"))


def _replace_if_unchanged(context: Context, expected: MercadoLibreGrant, new: MercadoLibreGrant) -> bool:
    def change(stored: MercadoLibreGrant | None) -> MercadoLibreGrant:
        if stored != expected:
            raise _GrantChanged
        return new

    try:
        context.store.update(GRANTS, MERCADOLIBRE, expected.client_id, change)
    except _GrantChanged:
        return False
    return True


def _ask_for_tokens(context: Context, app: MercadoLibreSettings, form: dict[str, str]) -> MercadoLibreGrant:
    form = {**form, "client_id": app.client_id, "client_secret": _client_secret(context, app)}
    answer = ask(context, f"{app.api_url.rstrip('/')}/oauth/token", headers={"Accept": "application/json"}, form=form)
    return read_grant(answer.status, answer.body, client_id=app.client_id, now=context.clock.now())


def _client_secret(context: Context, app: MercadoLibreSettings) -> str:
    secret = context.secrets.get(app.secret)
    if secret:
        return secret
    if "secret" in app.model_fields_set:  # don't repeat the name: the merchant may have typed the secret itself there
        raise UserError(Problem.of("mercadolibre.own_secret_not_set"))
    raise UserError(Problem.of("mercadolibre.secret_not_set", name=app.secret))

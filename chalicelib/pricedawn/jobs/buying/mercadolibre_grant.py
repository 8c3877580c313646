"""MercadoLibre's tokens. A refresh token works once, so one worker spends it and stores the next before going on."""

import secrets
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta

from pricedawn.demand.mercadolibre import CONNECT, code_in, consent_url, read_grant
from pricedawn.jobs.context import Context
from pricedawn.jobs.services import ask
from pricedawn.language.errors import UserError
from pricedawn.model.demand import MercadoLibreGrant
from pricedawn.settings.demand import MercadoLibreSettings
from pricedawn.store.tables.demand import GRANTS, MERCADOLIBRE

CLAIM = timedelta(minutes=2)  # outlasts a request, and frees the token of a worker that died
_MARGIN = timedelta(minutes=5)
_SAVE_ATTEMPTS = 5


@dataclass(frozen=True)
class Consent:
    """One attempt to get the merchant's permission."""

    url: str
    state: str
    verifier: str | None = field(repr=False)


class _NoChange(Exception):
    """Leaves a store's update with nothing written."""


def ask_consent(context: Context, app: MercadoLibreSettings) -> Consent:
    _client_secret(context, app)  # fail before sending anyone to a browser
    state, verifier = secrets.token_urlsafe(16), secrets.token_urlsafe(48) if app.pkce else None
    return Consent(
        consent_url(app.auth_url, app.country, app.client_id, app.redirect_uri, state, verifier), state, verifier
    )


def connect(context: Context, app: MercadoLibreSettings, consent: Consent, returned_to: str) -> None:
    form = {"code": code_in(returned_to, consent.state), "redirect_uri": app.redirect_uri}
    form |= {"code_verifier": consent.verifier} if consent.verifier else {}
    grant = _exchange(context, app, grant_type="authorization_code", **form)
    context.store.update(GRANTS, MERCADOLIBRE, app.client_id, lambda _: grant)


def access_token(context: Context, app: MercadoLibreSettings, refused: str | None = None) -> str:
    """A live token other than `refused`."""
    deadline = context.clock.now() + 2 * CLAIM
    while context.clock.now() < deadline:
        if not (grant := context.store.get(GRANTS, MERCADOLIBRE, app.client_id)):
            raise UserError(f"Not connected yet. {CONNECT}")
        if grant.access_token != refused and context.clock.now() < grant.expires_at - _MARGIN:
            return grant.access_token
        until = context.clock.now() + CLAIM
        claimed = replace(grant, claimed_until=until)
        if (not grant.claimed_until or grant.claimed_until <= context.clock.now()) and _swap(context, grant, claimed):
            return _refresh(context, app, claimed).access_token
        context.clock.sleep(1)
    raise UserError("Other workers are still renewing the token.")


def _refresh(context: Context, app: MercadoLibreSettings, claimed: MercadoLibreGrant) -> MercadoLibreGrant:
    try:
        fresh = _exchange(context, app, grant_type="refresh_token", refresh_token=claimed.refresh_token)
    except UserError:
        _swap(context, claimed, replace(claimed, claimed_until=None))
        raise

    def renew(stored: MercadoLibreGrant | None) -> MercadoLibreGrant:
        # Even if our claim has lapsed, ours is the only live token, unless someone has connected again.
        return stored if stored and stored.refresh_token != claimed.refresh_token else fresh

    for pause in range(_SAVE_ATTEMPTS):
        context.clock.sleep(pause)
        with suppress(Exception):  # whatever the store's trouble, this is the only copy
            return context.store.update(GRANTS, MERCADOLIBRE, app.client_id, renew)
    raise UserError(f"The renewed token could not be stored. {CONNECT}")


def _swap(context: Context, expected: MercadoLibreGrant, new: MercadoLibreGrant) -> bool:
    def change(stored: MercadoLibreGrant | None) -> MercadoLibreGrant:
        if stored != expected:
            raise _NoChange
        return new

    try:
        context.store.update(GRANTS, MERCADOLIBRE, expected.client_id, change)
    except _NoChange:
        return False
    return True


def _exchange(context: Context, app: MercadoLibreSettings, **form: str) -> MercadoLibreGrant:
    form |= {"client_id": app.client_id, "client_secret": _client_secret(context, app)}
    answer = ask(context, f"{app.api_url.rstrip('/')}/oauth/token", headers={"Accept": "application/json"}, form=form)
    return read_grant(answer.status, answer.body, app.client_id, context.clock.now())


def _client_secret(context: Context, app: MercadoLibreSettings) -> str:
    if not (secret := context.secrets.get(app.secret)):
        # The name is not repeated when it is the merchant's own: they may have typed the secret there.
        name = app.secret if "secret" not in app.model_fields_set else "that demand.mercadolibre.secret names"
        raise UserError(f"The secret {name} is not set. Put the application's client secret in it.")
    return secret

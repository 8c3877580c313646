"""MercadoLibre's trends, for a country or for each of its chosen categories."""

from dataclasses import replace
from datetime import timedelta

from pricedawn.demand.mercadolibre import CONNECT, SITES, read_trends, refusal
from pricedawn.jobs.buying.mercadolibre_grant import access_token
from pricedawn.jobs.context import Context
from pricedawn.jobs.services import ServiceAnswer, ask
from pricedawn.language.errors import UserError
from pricedawn.model.demand import TrendSource
from pricedawn.settings.demand import MercadoLibreSettings
from pricedawn.store.tables.demand import MERCADOLIBRE, TRENDS

_FAILURE_LASTS = timedelta(hours=1)


def stored_trends(context: Context, app: MercadoLibreSettings) -> dict[str, TrendSource]:
    """By their path in the API."""
    site = SITES[app.country]
    paths = [f"{site}/{category}" for category in app.categories] or [site]
    names = {path: f"MercadoLibre {path}" for path in paths}
    stored = context.store.get_many(TRENDS, MERCADOLIBRE, names.values())
    unread = f"Not read yet. {CONNECT}"
    return {path: stored.get(name) or TrendSource(name=name, failure=unread) for path, name in names.items()}


def fetch_trends(context: Context, app: MercadoLibreSettings, *, fresh: bool) -> None:
    """Each at most once a day. A failure is stored beside the lists that it failed to renew."""
    now, stop = context.clock.now(), None
    for path, source in stored_trends(context, app).items():
        failed_lately = source.failure and source.asked_at and now - source.asked_at < _FAILURE_LASTS
        if not fresh and (source.day == context.today or failed_lately):
            continue
        try:
            answer = None if stop else _ask_trends(context, app, path)
        except UserError as error:  # the other categories would fail in the same way
            answer, stop = None, str(error)
        renewed = _renewed(context, source, answer) if answer else replace(source, failure=stop)
        context.store.put(TRENDS, [replace(renewed, asked_at=now)])


def _ask_trends(context: Context, app: MercadoLibreSettings, path: str) -> ServiceAnswer:
    def ask_with(token: str) -> ServiceAnswer:
        return ask(context, f"{app.api_url.rstrip('/')}/trends/{path}", headers={"Authorization": f"Bearer {token}"})

    answer = ask_with(token := access_token(context, app))
    if answer.status == 401:
        answer = ask_with(access_token(context, app, refused=token))
    if answer.status in (401, 429):
        raise refusal(answer.status, answer.body)
    return answer


def _renewed(context: Context, source: TrendSource, answer: ServiceAnswer) -> TrendSource:
    try:
        lists = read_trends(answer.status, answer.body, source.name)
    except UserError as error:
        return replace(source, failure=str(error))
    return TrendSource(name=source.name, lists=lists, day=context.today)

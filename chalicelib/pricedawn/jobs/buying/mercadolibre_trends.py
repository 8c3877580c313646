"""MercadoLibre's trends, for a country or for each of its chosen categories."""

from dataclasses import replace
from datetime import datetime, timedelta

from pricedawn.demand.mercadolibre import SITE_IDS, WAIT_WHEN_FORBIDDEN, forbids_application, read_trends, refusal
from pricedawn.jobs.buying.mercadolibre_grant import access_token
from pricedawn.jobs.context import Context
from pricedawn.jobs.services import ServiceAnswer, ask
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.clock import is_in_the_future
from pricedawn.model.demand import TrendSource
from pricedawn.settings.demand import MercadoLibreSettings
from pricedawn.store.tables.demand import MERCADOLIBRE, TRENDS

_RETRY_AFTER = timedelta(hours=1)


def stored_trends(context: Context, app: MercadoLibreSettings) -> dict[str, TrendSource]:
    """Give what was last fetched for each category, by its path in the API."""
    site_id = SITE_IDS[app.country]
    paths = [f"{site_id}/{category}" for category in app.categories] or [site_id]
    names = {path: f"MercadoLibre {path}" for path in paths}
    stored = context.store.get_many(TRENDS, MERCADOLIBRE, names.values())
    not_read = Problem.of("mercadolibre.not_read")
    return {path: stored.get(name) or TrendSource(name=name, failure=not_read) for path, name in names.items()}


def fetch_trends(context: Context, app: MercadoLibreSettings, *, fresh: bool) -> None:
    """Fetch each category once a day, or now if `fresh`. A failure is stored beside the lists that it didn't renew."""
    now = context.clock.now()
    sources = stored_trends(context, app)
    forbidden = [source for source in sources.values() if forbids_application(source.failure)]
    if not fresh and any(_asked_within(WAIT_WHEN_FORBIDDEN, source, now) for source in forbidden):
        return
    common_failure: StoredProblem | None = None  # the other categories would fail in the same way
    for path, source in sources.items():
        failed_lately = source.failure and _asked_within(_RETRY_AFTER, source, now)
        if not fresh and (source.day == context.today or failed_lately):
            continue
        if not common_failure:
            try:
                source = _renewed(context, source, _ask_for_trends(context, app, path))
            except UserError as error:
                common_failure = error.problem
        context.store.put(TRENDS, [replace(source, failure=common_failure or source.failure, asked_at=now)])


def _asked_within(period: timedelta, source: TrendSource, now: datetime) -> bool:
    if not source.asked_at or is_in_the_future(source.asked_at, now):
        return False
    return now - source.asked_at < period


def _ask_for_trends(context: Context, app: MercadoLibreSettings, path: str) -> ServiceAnswer:
    """Ask, with a new token if ours is refused. Raises UserError for what is no fault of this one category."""
    url = f"{app.api_url.rstrip('/')}/trends/{path}"
    token = access_token(context, app)
    answer = ask(context, url, headers={"Authorization": f"Bearer {token}"})
    if answer.status == 401 and not forbids_application(refusal(answer.status, answer.body)):
        token = access_token(context, app, refused=token)
        answer = ask(context, url, headers={"Authorization": f"Bearer {token}"})
    if answer.status != 200:
        problem = refusal(answer.status, answer.body)
        if answer.status in (401, 429) or forbids_application(problem):
            raise UserError(problem)
    return answer


def _renewed(context: Context, source: TrendSource, answer: ServiceAnswer) -> TrendSource:
    """Give the source with the answer's lists, or with its old lists and the reason."""
    try:
        lists = read_trends(answer.status, answer.body, source.name)
    except UserError as error:
        return replace(source, failure=error.problem)
    return TrendSource(name=source.name, lists=lists, day=context.today)

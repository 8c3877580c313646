"""Load today's exchange rates: those in the settings, and the others from Frankfurter if it is turned on."""

import logging
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Context as Precision
from decimal import Decimal

import msgspec

from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.services import ask
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.money import currencies
from pricedawn.model.rate import Rate
from pricedawn.store import file_names

MAX_AGE = timedelta(days=7)  # outlasts a long weekend, but not a devaluation
_FAILURE_LASTS = timedelta(hours=1)
# One request gives every currency. Against a weak one as the base, the rates would have few significant digits.
_BASE = "USD"
_SIX_DIGITS = Precision(prec=6)


@dataclass(frozen=True, slots=True)
class _PublishedRate:
    """One entry of the service's answer: one `base` buys `rate` of the currency `quote`."""

    date: date
    base: str
    quote: str
    rate: Decimal | None = None


@dataclass(frozen=True, slots=True)
class _KeptAnswer:
    """The service's last answer, kept so that it is asked once a day."""

    quotes: list[_PublishedRate]
    day: date | None  # when the service answered; None after a failure
    asked_at: datetime


def load_rates(context: Context) -> dict[str, Rate]:
    """Return the rates by currency, without ours. A currency with no known rate is absent."""
    settings = context.settings
    rates = {}
    if settings.rates_service.enabled:
        rates = _service_rates(context)
    for currency, value in settings.rates.items():
        rates[currency] = Rate(currency=currency, value=value, source="settings")
    rates.pop(settings.shop.currency, None)
    return rates


def _service_rates(context: Context) -> dict[str, Rate]:
    """Turn the service's rates against its base into rates against our currency."""
    per_base = {}
    published_on = {}
    for published in sorted(_todays_answer(context), key=lambda published: published.date):
        if published.rate and _is_usable(published, context.today):
            per_base[published.quote] = published.rate
            published_on[published.quote] = published.date
    per_base[_BASE] = Decimal(1)
    published_on[_BASE] = date.max
    ours = context.settings.shop.currency
    if ours not in per_base:
        return {}
    rates = {}
    for currency in per_base:
        value = _divide(per_base[ours], per_base[currency])
        day = min(published_on[currency], published_on[ours])
        rates[currency] = Rate(currency=currency, value=value, source="frankfurter", day=day)
    return rates


def _is_usable(published: _PublishedRate, today: date) -> bool:
    if published.base != _BASE or published.quote not in currencies() or today - published.date > MAX_AGE:
        return False
    return published.rate is not None and published.rate.is_finite() and published.rate > 0


def _divide(ours: Decimal, theirs: Decimal) -> Decimal:
    """Divide to six digits, written with no exponent."""
    return Decimal(f"{_SIX_DIGITS.divide(ours, theirs):f}")


def _todays_answer(context: Context) -> list[_PublishedRate]:
    """Return the kept answer, asking the service first if that is due. After a failure the earlier rates stay."""
    file = KeptFile(context.files, file_names.EXCHANGE_RATES, _KeptAnswer)
    now = context.clock.now()
    last = file.read()
    if last and last.day == context.today:
        return last.quotes
    if last and last.day is None and now - last.asked_at < _FAILURE_LASTS:
        return last.quotes
    try:
        answer = _KeptAnswer(_fetch(context), day=context.today, asked_at=now)
    except UserError as error:
        logging.getLogger(__name__).warning("No new exchange rates. %s", error)
        answer = _KeptAnswer(last.quotes if last else [], day=None, asked_at=now)
    file.write(answer)
    return answer.quotes


def _fetch(context: Context) -> list[_PublishedRate]:
    url = f"{context.settings.rates_service.url.rstrip('/')}/v2/rates"
    answer = ask(context, f"{url}?base={_BASE}")
    if answer.status != 200:
        raise UserError(Problem.of("rates.refused", url=url, status=answer.status))
    try:
        quotes = msgspec.json.decode(answer.body, type=list[_PublishedRate])
    except msgspec.DecodeError:
        quotes = []
    if not quotes:
        raise UserError(Problem.of("rates.no_list", url=url))
    return quotes

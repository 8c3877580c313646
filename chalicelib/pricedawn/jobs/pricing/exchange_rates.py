"""Today's exchange rates: those in the settings, then Frankfurter's if it is turned on."""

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
class _Quote:
    date: date
    base: str
    quote: str
    rate: Decimal | None = None


@dataclass(frozen=True, slots=True)
class _Quotes:
    quotes: list[_Quote]
    day: date | None  # when the service answered; None after a failure
    asked_at: datetime


def load_rates(context: Context) -> dict[str, Rate]:
    """By currency, ours left out. A currency with no known rate is absent."""
    settings = context.settings
    rates = _service_rates(context) if settings.rates_service.enabled else {}
    rates |= {code: Rate(currency=code, value=value, source="settings") for code, value in settings.rates.items()}
    rates.pop(settings.shop.currency, None)
    return rates


def _service_rates(context: Context) -> dict[str, Rate]:
    known = {
        quote.quote: (quote.rate, quote.date)
        for quote in sorted(_todays_quotes(context), key=lambda quote: quote.date)
        if quote.base == _BASE and context.today - quote.date <= MAX_AGE and quote.quote in currencies()
        if quote.rate and quote.rate.is_finite() and quote.rate > 0
    }
    known[_BASE] = Decimal(1), date.max
    if context.settings.shop.currency not in known:
        return {}
    ours, our_day = known[context.settings.shop.currency]
    return {
        code: Rate(currency=code, value=_divide(ours, theirs), source="frankfurter", day=min(day, our_day))
        for code, (theirs, day) in known.items()
    }


def _divide(ours: Decimal, theirs: Decimal) -> Decimal:
    return Decimal(f"{_SIX_DIGITS.divide(ours, theirs):f}")


def _todays_quotes(context: Context) -> list[_Quote]:
    kept, now = KeptFile(context.files, file_names.EXCHANGE_RATES, _Quotes), context.clock.now()
    last = kept.read()
    if last and (last.day == context.today or (not last.day and now - last.asked_at < _FAILURE_LASTS)):
        return last.quotes
    try:
        return kept.write(_Quotes(_fetch(context), context.today, now)).quotes
    except UserError as error:
        logging.getLogger(__name__).warning("No new exchange rates. %s", error)
        return kept.write(_Quotes(last.quotes if last else [], None, now)).quotes


def _fetch(context: Context) -> list[_Quote]:
    url = f"{context.settings.rates_service.url.rstrip('/')}/v2/rates"
    answer = ask(context, f"{url}?base={_BASE}")
    if answer.status != 200:
        raise UserError(Problem.of("rates.refused", url=url, status=answer.status))
    try:
        quotes = msgspec.json.decode(answer.body, type=list[_Quote])
    except msgspec.DecodeError:
        quotes = []
    if not quotes:
        raise UserError(Problem.of("rates.no_list", url=url))
    return quotes

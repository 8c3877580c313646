"""The reader's language, numbers and dates."""

import tomllib
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError, localedata
from babel.core import get_global
from babel.dates import format_date, format_skeleton
from babel.numbers import format_currency, format_decimal, get_currency_symbol, get_decimal_symbol, get_group_symbol

from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem, in_words
from pricedawn.model.money import Money
from pricedawn.report.causes import translate


@cache
def texts_in(language: str) -> dict[str, Any]:
    """By "section.key". A text is a string, or a pair for one and for many."""
    sections = tomllib.loads(files(__package__).joinpath(f"words/{language}.toml").read_text(encoding="utf-8"))
    return {f"{section}.{key}": text for section, texts in sections.items() for key, text in texts.items()}


class Wording:
    def __init__(self, language: str, currency: str, timezone: str, locale: str) -> None:
        self.language, self.currency = language, currency
        self.zone, self.locale = ZoneInfo(timezone), Locale.parse(locale)
        self.texts = texts_in(language)
        # Babel is too slow to call for each price of a large catalogue.
        self._separators = str.maketrans({".": get_decimal_symbol(self.locale), ",": get_group_symbol(self.locale)})
        self.before_money, self.after_money = _around_money(currency, self.locale)
        self.day = lru_cache(1000)(self._day)

    def __call__(self, key: str, count: int | None = None, **values: object) -> str:
        text = self.texts[key]
        if count is not None:
            text = text if isinstance(text, str) else text[count != 1]
            values["count"] = self.number(count)
        return str(text.format_map(values))

    def label(self, section: str, value: str) -> str:
        """The text for a value that is stored, which a later version may have written."""
        return str(self.texts.get(f"{section}.{value}") or value.replace("_", " "))

    def cause(self, cause: object) -> str:
        """A problem of a file or a site."""
        problem = cause.problem if isinstance(cause, UserError) else cause
        if isinstance(problem, Problem):
            return in_words(problem, self.language)
        return translate(str(cause), self.language)

    def number(self, value: float | Decimal, pattern: str = "#,##0.##") -> str:
        return format_decimal(value, pattern, locale=self.locale)

    def percent(self, share: float | Decimal, *, signed: bool = False) -> str:
        digits = f"{abs(float(share)) * 100:.1f}".removesuffix(".0")
        sign = "" if not signed or digits == "0" else "+" if share > 0 else "−"
        return f"{sign}{digits.translate(self._separators)}%"

    def points(self, change: float | None) -> str:
        """The change in an index."""
        if change is None:
            return ""
        size = self.number(abs(change), "#,##0.0")
        return f"= {size}" if abs(change) < 0.05 else f"{'▲' if change > 0 else '▼'} {size}"

    def long_day(self, day: date) -> str:
        text = format_date(day, "full", locale=self.locale)
        return text[:1].upper() + text[1:]

    def moment(self, instant: datetime) -> str:
        local = instant.astimezone(self.zone)
        return f"{self.day(local.date())} {local.hour:02}:{local.minute:02}"

    def _day(self, day: date) -> str:
        return format_skeleton("MMMd", datetime.combine(day, datetime.min.time()), locale=self.locale)

    def money(self, amount: Decimal | None, currency: str | None = None) -> str:
        if amount is None:
            return "–"
        currency = currency or self.currency
        digits = f"{Money(amount, currency).rounded():,f}".translate(self._separators)
        if currency != self.currency:
            return f"{currency}\N{NO-BREAK SPACE}{digits}"
        return f"{self.before_money}{digits}{self.after_money}"


def _around_money(currency: str, locale: Locale) -> tuple[str, str]:
    """Our own currency has the sign that it has at home, even where the language would spell out its code."""
    before, _, after = format_currency(1, currency, locale=locale).partition("1")
    after = after.lstrip(".,0")
    with suppress(UnknownLocaleError, ValueError):
        sign = get_currency_symbol(currency, Locale.parse(f"und_{currency[:2]}"))
        before, after = before.replace(currency, sign), after.replace(currency, sign)
    return (f"{before}\N{NO-BREAK SPACE}" if before[-1:].isalpha() else before), after


@cache
def wording_for(language: str, currency: str, timezone: str = "UTC", locale: str | None = None) -> Wording:
    """With no locale, the language as it is written where the time zone or the currency is from."""
    places = (get_global("zone_territories").get(timezone), currency[:2])
    guesses = (f"{language}_{place}" for place in places if place and place != "001")
    return Wording(language, currency, timezone, locale or next(filter(localedata.exists, guesses), language))

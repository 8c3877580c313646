"""The reader's language, numbers and dates."""

from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError, localedata
from babel.core import get_global
from babel.dates import format_date, format_interval, format_skeleton
from babel.numbers import format_currency, format_decimal, get_currency_symbol, get_decimal_symbol, get_group_symbol

from pricedawn.language.problem import StoredProblem, in_words
from pricedawn.language.word_files import texts_in
from pricedawn.model.money import Money
from pricedawn.model.period import Period

_WHOLE_WORLD = "001"  # the territory of time zones such as UTC


class Wording:
    """Puts texts, amounts and dates as one reader writes them. Call it with a key of the word files to get a text."""

    def __init__(self, *, language: str, currency: str, timezone: str, locale: str) -> None:
        self.language = language
        self.currency = currency
        self.zone = ZoneInfo(timezone)
        self.locale = Locale.parse(locale)
        self.texts = texts_in(__package__, language)
        # Babel is too slow to call for each price and day of a large catalogue.
        self._separators = str.maketrans({".": get_decimal_symbol(self.locale), ",": get_group_symbol(self.locale)})
        self.before_money, self.after_money = _text_around_money(currency, self.locale)
        self.day = lru_cache(1000)(self._short_day)

    def __call__(self, key: str, count: int | None = None, **values: object) -> str:
        """Fill in a text's blanks. `count` fills in {count}, and chooses between the forms for one and for many."""
        text = self.texts[key]
        if count is not None:
            values["count"] = self.number(count)
            if not isinstance(text, str):
                for_one, for_many = text
                text = for_one if count == 1 else for_many
        return str(text.format_map(values))

    def label(self, section: str, value: str) -> str:
        """Give the text for a stored value. One that a later version wrote has none, and is shown as it is."""
        return str(self.texts.get(f"{section}.{value}") or value.replace("_", " "))

    def cause(self, problem: StoredProblem) -> str:
        """Put a problem into the reader's language. Plain text is shown as it stands."""
        return in_words(problem, self.language)

    def number(self, value: float | Decimal, pattern: str = "#,##0.##") -> str:
        return format_decimal(value, pattern, locale=self.locale)

    def factor(self, value: Decimal) -> str:
        """Write an exchange rate or another factor, with enough decimals for the reader to check a sum."""
        return self.number(value, "#,##0.######")

    def percent(self, share: float | Decimal, *, signed: bool = False) -> str:
        """Write a share's size as a percentage, with at most one decimal. It gets its sign only with `signed`."""
        digits = f"{abs(float(share)) * 100:.1f}".removesuffix(".0")
        text = f"{digits.translate(self._separators)}%"
        if not signed or digits == "0":
            return text
        sign = "+" if share > 0 else "−"
        return sign + text

    def points(self, change: float | None) -> str:
        """Write the change in an index, with an arrow."""
        if change is None:
            return ""
        size = self.number(abs(change), "#,##0.0")
        if abs(change) < 0.05:
            return f"= {size}"
        arrow = "▲" if change > 0 else "▼"
        return f"{arrow} {size}"

    def money(self, amount: Decimal | None, currency: str | None = None) -> str:
        """Write an amount in our currency with its sign, or in another with its code."""
        if amount is None:
            return "–"
        currency = currency or self.currency
        digits = self.digits(amount, currency)
        if currency != self.currency:
            return f"{currency}\N{NO-BREAK SPACE}{digits}"
        return f"{self.before_money}{digits}{self.after_money}"

    def digits(self, amount: Decimal, currency: str | None = None) -> str:
        """Write an amount with its currency's decimals, and without its sign."""
        return f"{Money(amount, currency or self.currency).rounded():,f}".translate(self._separators)

    def long_day(self, day: date) -> str:
        text = format_date(day, "full", locale=self.locale)
        return text[:1].upper() + text[1:]

    def dated(self, day: date) -> str:
        """Write a day with its weekday and its year, in short."""
        return format_skeleton("yMMMEd", datetime.combine(day, time.min), locale=self.locale)

    def period(self, period: Period) -> str:
        """Write a run of days, with its year."""
        return format_interval(period.first, period.last, "yMMMd", locale=self.locale)

    def moment(self, instant: datetime) -> str:
        """Write a day and an hour, in the shop's time zone."""
        local = instant.astimezone(self.zone)
        return f"{self.day(local.date())} {local.hour:02}:{local.minute:02}"

    def _short_day(self, day: date) -> str:
        return format_skeleton("MMMd", datetime.combine(day, time.min), locale=self.locale)


@cache
def wording_for(language: str, currency: str, timezone: str = "UTC", locale: str | None = None) -> Wording:
    locale = locale or _likely_locale(language, currency, timezone)
    return Wording(language=language, currency=currency, timezone=timezone, locale=locale)


def _likely_locale(language: str, currency: str, timezone: str) -> str:
    """Give the language as it is written in the time zone's country, or else in the currency's."""
    for country in (get_global("zone_territories").get(timezone), _country_of(currency)):
        locale = f"{language}_{country}"
        if country and country != _WHOLE_WORLD and localedata.exists(locale):
            return locale
    return language


def _text_around_money(currency: str, locale: Locale) -> tuple[str, str]:
    """Give what goes before and after an amount of our currency.

    It has the sign that it has at home, even where the reader's language would spell out its code.
    """
    before, _, after = format_currency(1, currency, locale=locale).partition("1")
    after = after.lstrip(".,0")
    with suppress(UnknownLocaleError, ValueError):  # the euro, for one, has no country
        sign = get_currency_symbol(currency, Locale.parse(f"und_{_country_of(currency)}"))
        before = before.replace(currency, sign)
        after = after.replace(currency, sign)
    if before[-1:].isalpha():
        before += "\N{NO-BREAK SPACE}"
    return before, after


def _country_of(currency: str) -> str:
    return currency[:2]

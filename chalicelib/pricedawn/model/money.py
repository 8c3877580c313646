"""Amounts of money."""

from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cache

from babel.numbers import get_currency_precision, list_currencies


@cache
def currencies() -> frozenset[str]:
    """Every ISO 4217 code."""
    return frozenset(list_currencies())


@cache
def decimals_of(currency: str | None) -> int:
    return get_currency_precision(currency) if currency else 2


@dataclass(frozen=True, slots=True)
class Money:
    amount: Decimal
    currency: str | None

    def rounded(self, rounding: str = ROUND_HALF_UP) -> Decimal:
        return self.amount.quantize(Decimal(1).scaleb(-decimals_of(self.currency)), rounding)


def money_field(amount: Decimal | None, currency: str | None) -> str | None:
    """An amount as every output record writes it: a decimal string with its currency's decimals."""
    return None if amount is None else f"{Money(amount, currency).rounded():f}"

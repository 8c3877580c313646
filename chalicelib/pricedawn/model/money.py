"""Amounts of money."""

from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cache

from babel.numbers import get_currency_precision, list_currencies


@cache
def currencies() -> frozenset[str]:
    """Give every ISO 4217 code."""
    return frozenset(list_currencies())


@cache
def decimals_of(currency: str | None) -> int:
    """Give how many decimals a currency has: 0 for CLP, 2 for EUR, and 2 if it is unknown."""
    if not currency:
        return 2
    return get_currency_precision(currency)


@cache
def smallest_coin(currency: str | None) -> Decimal:
    return Decimal(1).scaleb(-decimals_of(currency))


@dataclass(frozen=True, slots=True)
class Money:
    amount: Decimal
    currency: str | None

    def rounded(self, rounding: str = ROUND_HALF_UP) -> Decimal:
        """Give the amount with its currency's decimals."""
        return self.amount.quantize(smallest_coin(self.currency), rounding)


def money_field(amount: Decimal | None, currency: str | None) -> str | None:
    """Write an amount as every output record has it: a decimal string with its currency's decimals."""
    if amount is None:
        return None
    return f"{Money(amount, currency).rounded():f}"

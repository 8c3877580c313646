"""The order in which people are asked about pairs: first what changes a verdict, then what teaches the most."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from typing import TypeVar

from pricedawn.model.product import Product

T = TypeVar("T")

_LESSON_OF_A_SECOND_ANSWER = 0.5  # a second answer about a product teaches half as much as the first


@dataclass(frozen=True, slots=True, kw_only=True)
class AnswerStakes:
    """What hangs on the answer about one pair."""

    sku: str
    chance: float  # that the two are one product
    money: float = 1  # the product's `sales_at_stake`; only the proportions between products matter
    yes_turns_verdict: bool = False
    no_turns_verdict: bool = False


def sales_at_stake(product: Product, *, price_if_unknown: float = 0) -> float:
    """Weigh a product by its sales. One unit is added, so that products with no sales still rank by price."""
    units_sold = max(product.units_sold or 0, 0)  # returns can outnumber sales
    return float(product.price or price_if_unknown) * (1 + units_sold)


def in_review_order(
    pairs: Iterable[T], stakes_of: Callable[[T], AnswerStakes], *, answered_skus: Container[str] = ()
) -> list[T]:
    """Sort the pairs, the most useful answer first. `answered_skus` are the products that already have an answer."""
    return sorted(pairs, key=lambda pair: _usefulness(stakes_of(pair), answered_skus), reverse=True)


def _usefulness(stakes: AnswerStakes, answered_skus: Container[str]) -> tuple[bool, float, float]:
    """Rank pairs that can turn a verdict by money, weighted by that chance and the lesson; the rest by the lesson."""
    lesson = 4 * stakes.chance * (1 - stakes.chance)  # 1 at even odds, 0 when the answer is certain
    if stakes.sku in answered_skus:
        lesson *= _LESSON_OF_A_SECOND_ANSWER
    if not stakes.yes_turns_verdict and not stakes.no_turns_verdict:
        return False, lesson, stakes.money
    chance_of_turning = 0.0
    if stakes.yes_turns_verdict:
        chance_of_turning += stakes.chance
    if stakes.no_turns_verdict:
        chance_of_turning += 1 - stakes.chance
    return True, stakes.money * (chance_of_turning + lesson), stakes.money

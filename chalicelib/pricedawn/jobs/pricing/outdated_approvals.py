"""Find the approved prices whose grounds have changed before they reached the shop."""

from collections.abc import Mapping, Sequence

from pricedawn.compare.advice import SMALL_MOVE
from pricedawn.jobs.context import Context
from pricedawn.jobs.pricing.approving import APPROVAL_HIDES_FOR
from pricedawn.jobs.pricing.stale_suggestions import floor_now
from pricedawn.jobs.pricing.todo_list import Todo
from pricedawn.language.problem import Problem
from pricedawn.model.answer import Answer
from pricedawn.model.ledger import ApprovedPrice
from pricedawn.model.product import Product
from pricedawn.model.todo import Suggestion


def outdated_approvals(
    context: Context, todo: Todo, prices: Sequence[ApprovedPrice], products: Mapping[str, Product]
) -> dict[str, Problem]:
    """Say, by SKU, why a price needs a new approval. One that the catalogue shows already needs none."""
    suggestions = {row.sku: row for row in todo.list.suggestions}
    outdated = {}
    for price in prices:
        product = products.get(price.sku)
        if product and product.price == price.new_price:
            continue
        problem = _change_of_ours(context, price, product) or _change_of_advice(
            context, price, suggestions.get(price.sku), todo.answers.get(price.sku)
        )
        if not problem and todo.list.warning:
            problem = Problem.of("todo.withheld")
        if problem:
            outdated[price.sku] = problem
    return outdated


def _change_of_ours(context: Context, price: ApprovedPrice, product: Product | None) -> Problem | None:
    if not product:
        return Problem.of("todo.product_gone")
    if product.price != price.old_price:
        return Problem.of("todo.our_price_changed")
    # Whoever approved a price under the floor knew only the floor of that day.
    if (floor_now(context, product) or 0) > max(price.new_price, price.evidence.floor or 0):
        return Problem.of("todo.now_under_floor")
    return None


def _change_of_advice(
    context: Context, price: ApprovedPrice, latest: Suggestion | None, answer: Answer | None
) -> Problem | None:
    if not latest:
        return Problem.of("todo.no_longer_suggested")
    suggested = price.evidence.suggested_price
    if abs(latest.price - suggested) > suggested * SMALL_MOVE:  # an exchange rate moves it a little every day
        return Problem.of("todo.newer_suggestion")
    if answer and answer.batch == price.batch:
        return None
    if context.today >= price.evidence.day + APPROVAL_HIDES_FOR:
        return Problem.of("todo.old_approval")
    return Problem.of("todo.newer_suggestion")

"""Keep the morning's result, and give its comparisons for as long as working them out again would give the same."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from pricedawn.jobs.context import Context
from pricedawn.jobs.market_inputs import digest_of_market
from pricedawn.jobs.morning.result_file import (
    ResultInputs,
    StoredResult,
    as_blocks,
    comparisons_at,
    entries_of_supplied,
    entry_of_comparison,
    entry_of_opportunity,
    result_file,
)
from pricedawn.model.comparison import Comparison
from pricedawn.model.opportunity import Opportunities
from pricedawn.model.product import Catalog
from pricedawn.store.tables.equivalents import EQUIVALENTS
from pricedawn.store.tables.matches import DECISIONS, MATCHES
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.overrides import CLEARED_DOUBTS, IGNORED_RIVALS

COMPARED_TABLES = (OFFERS, MATCHES, DECISIONS, EQUIVALENTS, IGNORED_RIVALS, CLEARED_DOUBTS)
"""What a comparison reads. An offer's past prices are not listed, since they change only together with the offer."""


def result_inputs(context: Context, catalog: Catalog) -> ResultInputs:
    return ResultInputs(digest_of_market(context, catalog.products, COMPARED_TABLES), context.clock.now())


def keep_result(
    context: Context,
    inputs: ResultInputs,
    comparisons: Sequence[Comparison],
    *,
    opportunities: Opportunities | None,
    holds_until: datetime | None,
) -> None:
    rows = opportunities.rows if opportunities else ()
    supplied = opportunities.products if opportunities else ()
    result = StoredResult(
        day=context.today,
        currency=context.settings.shop.currency,
        inputs=inputs,
        holds_until=holds_until,
        products=[entry_of_comparison(comparison) for comparison in comparisons],
        comparison_blocks=as_blocks(comparisons),
        buying=opportunities and replace(opportunities, rows=(), products=()),
        opportunities=[entry_of_opportunity(row) for row in rows],
        opportunity_blocks=as_blocks(rows),
        supplied=entries_of_supplied(supplied),
        supplied_blocks=as_blocks(supplied),
    )
    result_file(context.files).write(result)


def load_result(context: Context, catalog: Catalog) -> list[Comparison] | None:
    """Give the morning's comparisons, or None if anything that they rest on has changed since."""
    result = result_that_holds(context, catalog)
    if result:
        with result_file(context.files).ignoring_damage():
            return comparisons_at(result, range(len(result.products)))
    return None


def result_that_holds(context: Context, catalog: Catalog) -> StoredResult | None:
    result = result_file(context.files).read()
    if not result:
        return None
    inputs = result_inputs(context, catalog)
    if inputs.digest != result.inputs.digest or inputs.taken_at < result.inputs.taken_at:
        return None
    if result.holds_until and inputs.taken_at >= result.holds_until:
        return None
    return result

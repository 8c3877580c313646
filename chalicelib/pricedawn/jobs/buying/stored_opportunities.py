"""Give the opportunities as of now: the morning's, for as long as working them out again would give the same."""

from dataclasses import replace

from pricedawn.jobs.buying.answers import without_answered
from pricedawn.jobs.buying.demand import load_demand
from pricedawn.jobs.buying.opportunities import digest_of_buying, find_opportunities
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.report import compare_catalog
from pricedawn.jobs.morning.result_file import opportunities_at, result_file, supplied_at
from pricedawn.jobs.morning.stored_result import result_that_holds
from pricedawn.model.opportunity import Opportunities
from pricedawn.model.product import Catalog


def open_opportunities(context: Context, catalog: Catalog) -> Opportunities | None:
    """Give the rows that nobody has answered, or None for a shop with neither suppliers nor sources of demand."""
    found = _as_stored(context, catalog) or find_opportunities(context, compare_catalog(context, catalog))
    return found and without_answered(context, found)


def _as_stored(context: Context, catalog: Catalog) -> Opportunities | None:
    result = result_that_holds(context, catalog)
    if not result or not result.buying:
        return None
    buying = result.buying
    if buying.holds_until and context.clock.now() >= buying.holds_until:
        return None
    if buying.inputs != digest_of_buying(context, load_demand(context)):
        return None
    with result_file(context.files).ignoring_damage():
        rows = opportunities_at(result, range(len(result.opportunities)))
        products = supplied_at(result, range(len(result.supplied)))
        return replace(buying, rows=tuple(rows), products=tuple(products))
    return None

"""The tables under /api/v1. A line here gives a table its JSON pages, its CSV file and its place in the document."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pricedawn.report.comparison_records import BY_RIVAL_COLUMNS, COMPARISON_COLUMNS
from pricedawn.report.history_records import CHANGE_COLUMNS, HISTORY_COLUMNS
from pricedawn.report.opportunity_records import OPPORTUNITY_COLUMNS
from pricedawn.report.site_records import SITE_COLUMNS
from pricedawn.web.api import tables
from pricedawn.web.api.call import ApiCall
from pricedawn.web.api.parameters import CHANGE_KIND, OPPORTUNITY_KIND, PERIOD_FILTERS, RESULT_FILTERS, Parameter


@dataclass(frozen=True, kw_only=True)
class TableEndpoint:
    summary: str
    rows: Callable[[ApiCall], tables.Rows]
    columns: Sequence[str]  # all that a key with no limits gets, whatever the shop
    filters: Sequence[Parameter] = ()


TABLES = {
    "comparison": TableEndpoint(
        summary="Each product's verdict, best rival and advice, in the catalogue's order",
        rows=tables.comparison,
        columns=COMPARISON_COLUMNS,
        filters=RESULT_FILTERS,
    ),
    "prices-by-rival": TableEndpoint(
        summary="Each product with a column for each rival, which has its lowest price that counts",
        rows=tables.prices_by_rival,
        columns=BY_RIVAL_COLUMNS,
        filters=RESULT_FILTERS,
    ),
    "history": TableEndpoint(
        summary="A row for each product, day and rival, by SKU",
        rows=tables.history,
        columns=HISTORY_COLUMNS,
        filters=PERIOD_FILTERS,
    ),
    "changes": TableEndpoint(
        summary="Each change of ours and of the rivals', by SKU and then by day",
        rows=tables.changes,
        columns=CHANGE_COLUMNS,
        filters=(*PERIOD_FILTERS, CHANGE_KIND),
    ),
    "opportunities": TableEndpoint(
        summary="What to buy, in the report's order. It needs a key with costs",
        rows=tables.opportunities,
        columns=OPPORTUNITY_COLUMNS,
        filters=(*RESULT_FILTERS, OPPORTUNITY_KIND),
    ),
    "sites": TableEndpoint(summary="Each site's state, as of now", rows=tables.sites, columns=SITE_COLUMNS),
}

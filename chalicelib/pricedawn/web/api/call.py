"""One request to the API, with what its key opens."""

from dataclasses import dataclass
from functools import cached_property

from pricedawn.jobs.access.api_keys import KeyGrant
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.latest_result import LatestResult, ResultFilter, latest_result
from pricedawn.jobs.morning.mailing import shop_wording, watchlist_wording
from pricedawn.jobs.watch.view import as_seen_by, without_costs
from pricedawn.model.comparison import Comparison
from pricedawn.report.comparison_records import ADVICE_COLUMNS
from pricedawn.report.wording import Wording
from pricedawn.settings.product_filter import ProductFilter
from pricedawn.web.api.errors import ApiError
from pricedawn.web.api.parameters import PRODUCT_FILTERS, Query

NO_REPORT_YET = "No report has been made yet, or its result is gone. Ask again after the next one."

COST_COLUMNS = frozenset({*ADVICE_COLUMNS, "our_cost"})
"""Left out for a key without costs."""
WHOLE_SHOP_COLUMNS = frozenset({"index"})
"""Left out for a watchlist's key, since other products go into them."""
SITE_CAUSE_COLUMNS = frozenset({"cause"})
"""Left out for any limited key. A site's trouble may quote any product's page, or any cell of a file."""


@dataclass(frozen=True, kw_only=True)
class ApiCall:
    context: Context
    grant: KeyGrant
    query: Query

    @cached_property
    def words(self) -> Wording:
        settings = self.context.settings
        watchlist = self.grant.watchlist
        return watchlist_wording(settings, watchlist) if watchlist else shop_wording(settings)

    @cached_property
    def result(self) -> LatestResult:
        result = latest_result(self.context)
        if not result:
            raise ApiError("no_report_yet", NO_REPORT_YET)
        return result

    @cached_property
    def product_filter(self) -> ProductFilter:
        asked = {parameter.name: self.query.get(parameter.name, ()) for parameter in PRODUCT_FILTERS}
        return ProductFilter.model_construct(**asked)

    @property
    def result_filter(self) -> ResultFilter:
        """What the query asks for, within the key's watchlist. The stored verdicts are against every rival."""
        return ResultFilter(
            products=(self.product_filter,) if self.product_filter.names_products else (),
            verdicts=() if self.grant.hides_rivals else self.query.get("verdict", ()),
            rivals=self.query.get("rival", ()),
            search=self.query.get("search", ""),
            watchlist=self.grant.watchlist,
        )

    def visible(self, comparison: Comparison) -> Comparison:
        if self.grant.watchlist:
            comparison = as_seen_by(self.grant.watchlist, comparison, self.result.day)
        return comparison if self.grant.show_costs else without_costs(comparison)

    def visible_columns(self, columns: tuple[str, ...]) -> tuple[str, ...]:
        hidden: set[str] = set()
        if not self.grant.show_costs:
            hidden |= COST_COLUMNS
        if self.grant.hides_rivals:
            hidden |= set(ADVICE_COLUMNS)
        if self.grant.watchlist:
            hidden |= WHOLE_SHOP_COLUMNS
        if self.grant.is_limited:
            hidden |= SITE_CAUSE_COLUMNS
        return tuple(column for column in columns if column not in hidden)

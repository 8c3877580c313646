"""The API's tables. Each gives only the products and the columns that the key opens."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.buying.buying_list import buying_list_of
from pricedawn.jobs.history.market_history import open_history
from pricedawn.jobs.history.period_exports import PERIOD_EXPORTS, ExportScope, PeriodExport
from pricedawn.jobs.sites import load_rival_sites
from pricedawn.model.comparison import Comparison
from pricedawn.report.comparison_records import (
    BY_RIVAL_COLUMNS,
    COMPARISON_COLUMNS,
    by_rival_record,
    comparison_record,
    rival_column,
)
from pricedawn.report.csv_table import Record
from pricedawn.report.opportunity_records import OPPORTUNITY_COLUMNS, opportunity_record
from pricedawn.report.site_records import SITE_COLUMNS, site_record
from pricedawn.report.wording import Wording
from pricedawn.settings.product_filter import ProductFilter
from pricedawn.text.names import name_key
from pricedawn.web.api.call import NO_REPORT_YET, ApiCall
from pricedawn.web.api.errors import ApiError
from pricedawn.web.api.parameters import MOST_DAYS, USUAL_DAYS, Query
from pricedawn.web.api.rows import ListedRows, RowsBySku

Rows = ListedRows[Any] | RowsBySku

# They bound the time of a page of the history. A longer period has more files to read for each SKU.
SKU_BATCHES_OF_A_MONTH = (20, 80, 150)
SKU_BATCHES_OF_LONGER = (20, 60)


def comparison(call: ApiCall) -> Rows:
    return _row_for_each_product(call, call.visible_columns(COMPARISON_COLUMNS), comparison_record)


def prices_by_rival(call: ApiCall) -> Rows:
    """Every rival has its column whatever the filter, so that a sheet's formulas keep their places."""
    names = [site.name for site in load_rival_sites(call.context)]
    names += sorted(call.result.rival_names().difference(names))  # renamed or removed since the report
    names = list(filter(call.grant.shows_rival, names))
    return _row_for_each_product(call, (*BY_RIVAL_COLUMNS, *map(rival_column, names)), by_rival_record)


def _row_for_each_product(
    call: ApiCall, columns: tuple[str, ...], record_of: Callable[[Comparison, Wording], Record]
) -> Rows:
    result = call.result
    verdicts = call.query.get("verdict")

    def records_of(places: Sequence[int]) -> Iterable[Record]:
        visible = map(call.visible, result.comparisons_at(places))
        return (record_of(found, call.words) for found in visible if not verdicts or found.verdict in verdicts)

    return ListedRows(
        columns=columns,
        as_of=result.made_at,
        items=result.places(call.result_filter),
        records_of=records_of,
        drops_some=bool(verdicts) and call.grant.hides_rivals,  # each product is then judged anew
    )


def opportunities(call: ApiCall) -> Rows:
    if not call.grant.show_costs:
        raise ApiError("forbidden", "Opportunities are made of costs, and this key shows none.")
    if call.grant.hides_rivals:
        raise ApiError("forbidden", "Opportunities rest on every rival, and this key shows only some.")
    result = call.result
    buying = result.buying

    def records_of(places: Sequence[int]) -> Iterable[Record]:
        if not buying:
            return ()
        return (opportunity_record(row, buying.vat, call.words) for row in result.opportunities_at(places))

    places = result.opportunity_places(call.result_filter, kinds=call.query.get("kind", ()))
    buying_list = buying_list_of(call.context, result)
    return ListedRows(
        columns=OPPORTUNITY_COLUMNS,
        as_of=result.made_at,
        items=buying_list.unanswered(places) if buying_list else places,
        records_of=records_of,
        notice=None if buying else "The last report did not look for opportunities, or failed to.",
    )


def sites(call: ApiCall) -> Rows:
    """A limited key sees the rivals alone: who supplies us is part of what things cost."""
    statuses = site_statuses(call.context)
    if call.grant.is_limited:
        rivals = [status for status in statuses if status.role == "competitor"]
        statuses = [status for status in rivals if call.grant.shows_rival(status.name)]
    columns = call.visible_columns(SITE_COLUMNS)
    return ListedRows(columns=columns, as_of=None, items=statuses, records_of=lambda some: map(site_record, some))


def history(call: ApiCall) -> Rows:
    rows = _period_rows(call, PERIOD_EXPORTS["history"])
    if call.grant.hides_rivals:  # the kept verdicts are against every rival
        return replace(rows, columns=tuple(column for column in rows.columns if column != "verdict"))
    return rows


def changes(call: ApiCall) -> Rows:
    return _period_rows(call, PERIOD_EXPORTS["changes"])


def _period_rows(call: ApiCall, export: PeriodExport) -> RowsBySku:
    market = open_history(call.context)
    if not (market.first_day and market.last_day):
        raise ApiError("no_report_yet", NO_REPORT_YET)
    first, last = _period_of(call.query, market.last_day)
    known_rivals = {name_key(name) for name in market.site_names.values() if call.grant.shows_rival(name)}
    rivals = [name for name in call.query.get("rival", ()) if name_key(name) in known_rivals]
    scope = ExportScope(first=first, last=last, rivals=rivals)
    kinds = call.query.get("kind")

    notice = None
    if first > market.last_day or last < market.first_day:
        notice = f"The history has only the days from {market.first_day} to {market.last_day}."
    elif "rival" in call.query and not rivals:
        notice = "The history has no rival of that name."

    def skus_after(sku: str) -> Iterator[str]:
        if notice:
            return iter(())
        return market.skus(after=sku, only=call.product_filter, watchlist=call.grant.watchlist)

    def records_of(skus: Sequence[str]) -> Iterable[Record]:
        records = export.records(market, replace(scope, only=ProductFilter.model_construct(sku=tuple(skus))))
        return filter(is_wanted, records)

    def is_wanted(record: Record) -> bool:
        if record["site"] and not call.grant.shows_rival(str(record["site"])):
            return False
        return not kinds or record["kind"] in kinds

    return RowsBySku(
        columns=call.visible_columns(tuple(export.columns)),
        as_of=market.made_at,
        skus_after=skus_after,
        records_of=records_of,
        batches=SKU_BATCHES_OF_A_MONTH if (last - first).days <= 31 else SKU_BATCHES_OF_LONGER,
        notice=notice,
    )


def _period_of(query: Query, last_report: date) -> tuple[date, date]:
    """Give the first and the last day that the query asks for."""
    if "from" not in query:
        last: date = query.get("to", last_report)
        days = query.get("days", USUAL_DAYS)
        return date.fromordinal(max(1, last.toordinal() - days + 1)), last
    if "days" in query:
        raise ApiError("bad_request", 'Give "from" or "days", and not both.')
    first: date = query["from"]
    last = query.get("to") or max(first, last_report)
    if first > last:
        raise ApiError("bad_request", f"The period would end on {last}, before it begins on {first}.")
    if (min(last, last_report) - first).days >= MOST_DAYS:
        raise ApiError("bad_request", f'A period has up to {MOST_DAYS} days. Give a later "from" or an earlier "to".')
    return first, last

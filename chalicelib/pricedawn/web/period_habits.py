"""The History page's views of habits, and the rows of their downloads."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.jobs.history.habits import against_recommended_in, discounts_in, habits_in, outcomes_in
from pricedawn.jobs.history.selection import Selection
from pricedawn.jobs.morning.missing_products import load_missing, most_searched_first
from pricedawn.model.comparison import Verdict
from pricedawn.model.habits import US
from pricedawn.model.missing_products import MissingProduct, MissingProducts
from pricedawn.model.price_findings import Finding
from pricedawn.report import habit_records
from pricedawn.report.csv_table import Record
from pricedawn.report.habits import following_sentence, habit_sentences
from pricedawn.settings.product_filter import ProductFilter
from pricedawn.web.call import PageCall

_ROWS_A_PAGE = 30


def habits(call: PageCall, selection: Selection) -> dict[str, object]:
    found = habits_in(call.context, selection)
    names = selection.history.site_names
    return {
        "habits": [(rival, habit_sentences(rival, call.words, names)) for rival in found.rivals],
        "one_in": found.one_in,
        "we_follow": [following_sentence(each, call.words, names) for each in found.we_follow],
    }


def outcomes(call: PageCall, selection: Selection) -> dict[str, object]:
    rows = sorted(outcomes_in(selection), key=lambda outcome: outcome.day, reverse=True)
    left_a_loss = [
        row for row in rows if row.verdict_before is Verdict.LOSE and row.verdict_after in (Verdict.WIN, Verdict.TIE)
    ]
    totals = {
        "cuts": sum(row.is_cut for row in rows),
        "rises": sum(not row.is_cut for row in rows),
        "left_a_loss": len(left_a_loss),
        "lost_again": sum(row.verdict_later is Verdict.LOSE for row in left_a_loss),
        "answered": sum(any(move.same_way for move in row.rival_moves) for row in rows),
    }
    return {"totals": totals, "listed": call.paginate(rows, _ROWS_A_PAGE)}


def discounts(call: PageCall, selection: Selection) -> dict[str, object]:
    counts: dict[str, Counter[Finding]] = defaultdict(Counter)
    rows = []
    for discount in discounts_in(call.context, selection):
        counts[discount.site][discount.finding] += 1
        if discount.finding in (Finding.INFLATED, Finding.PERMANENT):
            rows.append(discount)
    rows.sort(key=lambda row: (row.site == US, row.finding is Finding.INFLATED, row.day), reverse=True)
    return {
        "names": _names_with_ours(call, selection),
        "findings": list(Finding),
        "counts": sorted(counts.items(), key=lambda pair: (pair[0] != US, -pair[1][Finding.INFLATED])),
        "listed": call.paginate(rows, _ROWS_A_PAGE),
    }


@dataclass
class _UnderCounts:
    products: int = 0  # that have a recommended price
    under: int = 0
    at_the_end: int = 0
    deepest: Decimal = Decimal(0)


def recommended(call: PageCall, selection: Selection) -> dict[str, object]:
    counts: dict[str, _UnderCounts] = defaultdict(_UnderCounts)
    rows = []
    for row in against_recommended_in(selection):
        shop = counts[row.site]
        shop.products += 1
        if row.days_under:
            shop.under += 1
            shop.at_the_end += row.under_at_the_end
            shop.deepest = min(shop.deepest, row.gap)
            rows.append(row)
    rows.sort(key=lambda row: (not row.under_at_the_end, row.gap))
    return {
        "names": _names_with_ours(call, selection),
        "counts": sorted(counts.items(), key=lambda pair: -pair[1].under),
        "listed": call.paginate(rows, _ROWS_A_PAGE),
    }


def missing(call: PageCall, selection: Selection) -> dict[str, object]:
    found = load_missing(call.context)
    rows = _chosen_missing(call, selection, found)
    return {
        "found": found,
        "has_demand": any(product.demand is not None for product in rows),
        "listed": call.paginate(rows, _ROWS_A_PAGE),
    }


def _chosen_missing(call: PageCall, selection: Selection, found: MissingProducts | None) -> list[MissingProduct]:
    """Filter by rival and brand. Categories, tags and SKUs are our catalogue's, so these products have none."""
    brands = ProductFilter(brand=selection.only.brand)
    rows = [
        product
        for product in (found.products if found else ())
        if brands.covers(product.brand, None)
        and (not selection.rival or any(listing.site == selection.rival for listing in product.listings))
    ]
    if call.query("order") == "demand":
        rows.sort(key=most_searched_first)
    return rows


def _names_with_ours(call: PageCall, selection: Selection) -> dict[str, str]:
    return {**selection.history.site_names, US: call.words("habits.us", shop=call.context.settings.shop.name)}


def habit_rows(call: PageCall, selection: Selection) -> Iterator[Record]:
    found = habits_in(call.context, selection)
    for rival in found.rivals:
        yield habit_records.habit_record(rival, selection.history.site_names) | {"sample_one_in": found.one_in}


def outcome_rows(call: PageCall, selection: Selection) -> Iterator[Record]:
    history = selection.history
    for outcome in outcomes_in(selection):
        yield habit_records.outcome_record(outcome, history.site_names, history.currency)


def discount_rows(call: PageCall, selection: Selection) -> Iterator[Record]:
    history = selection.history
    for discount in discounts_in(call.context, selection):
        yield habit_records.discount_record(discount, history.site_names, history.currency)


def recommended_rows(call: PageCall, selection: Selection) -> Iterator[Record]:
    history = selection.history
    for row in against_recommended_in(selection):
        if row.days_under:
            yield habit_records.recommended_record(row, history.site_names, history.currency)


def missing_rows(call: PageCall, selection: Selection) -> Iterator[Record]:
    for product in _chosen_missing(call, selection, load_missing(call.context)):
        yield from habit_records.missing_records(product)


HABIT_TABLES = {
    "habits": (habit_records.HABIT_COLUMNS, habit_rows),
    "outcomes": (habit_records.OUTCOME_COLUMNS, outcome_rows),
    "discounts": (habit_records.DISCOUNT_COLUMNS, discount_rows),
    "recommended": (habit_records.RECOMMENDED_COLUMNS, recommended_rows),
    "missing": (habit_records.MISSING_COLUMNS, missing_rows),
}
"""Each view's download: its columns, and the function that gives its rows."""

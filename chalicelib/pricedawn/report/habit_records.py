"""Habits, outcomes, discounts, recommended prices and missing products, as output records.

`names` has each site's name by its key. Our own rows have no site, as in the export of changes.
"""

from collections.abc import Mapping

from pricedawn.model.habits import US, RivalHabits
from pricedawn.model.missing_products import MissingProduct
from pricedawn.model.money import money_field
from pricedawn.model.price_findings import AgainstRecommended, Discount, Outcome
from pricedawn.report.csv_table import Record

HABIT_COLUMNS = (
    "site",
    "products",
    "cuts",
    "rises",
    "days_between_moves",
    "sales_begun",
    "sales_ended",
    "sales_median_days",
    "deep_cuts_begun",
    "deep_cuts_ended",
    "deep_cuts_median_days",
    "follows",
    "sample_one_in",
)
OUTCOME_COLUMNS = (
    "date",
    "sku",
    "before",
    "after",
    "currency",
    "through",
    "verdict_before",
    "verdict_after",
    "verdict_later",
    "rival_moves",
    "units_sold_before",
    "units_sold_later",
    "title",
)
DISCOUNT_COLUMNS = (
    "date",
    "sku",
    "site",
    "finding",
    "price",
    "was_price",
    "lowest_before",
    "currency",
    "days_seen",
    "title",
    "url",
)
RECOMMENDED_COLUMNS = ("sku", "site", "price", "rrp", "currency", "gap", "days_under", "under_at_end", "title", "url")
MISSING_COLUMNS = (
    "gtin",
    "title",
    "brand",
    "rivals",
    "demand",
    "searches",
    "site",
    "price",
    "currency",
    "seen_on",
    "url",
)


def habit_record(habits: RivalHabits, names: Mapping[str, str]) -> Record:
    follows = [
        {
            "leader": US if each.leader == US else names[each.leader],
            "days": each.usual_days,
            "leads": each.leads,
            "answers": each.answers,
            "by_chance": round(each.by_chance, 1),
        }
        for each in habits.follows
    ]
    return {
        "site": names[habits.site],
        "products": habits.products,
        "cuts": habits.cuts,
        "rises": habits.rises,
        "days_between_moves": habits.days_between_moves,
        "sales_begun": habits.sales.begun,
        "sales_ended": habits.sales.ended,
        "sales_median_days": habits.sales.half_over,
        "deep_cuts_begun": habits.deep_cuts.begun,
        "deep_cuts_ended": habits.deep_cuts.ended,
        "deep_cuts_median_days": habits.deep_cuts.half_over,
        "follows": follows,
    }


def outcome_record(outcome: Outcome, names: Mapping[str, str], currency: str) -> Record:
    moves = [
        {
            "site": names[move.site],
            "days_later": move.days_later,
            "before": money_field(move.before, currency),
            "after": money_field(move.after, currency),
        }
        for move in outcome.rival_moves
    ]
    return {
        "date": outcome.day.isoformat(),
        "sku": outcome.product.sku,
        "before": money_field(outcome.before, currency),
        "after": money_field(outcome.after, currency),
        "currency": currency,
        "through": outcome.through.isoformat(),
        "verdict_before": outcome.verdict_before,
        "verdict_after": outcome.verdict_after,
        "verdict_later": outcome.verdict_later,
        "rival_moves": moves,
        "units_sold_before": outcome.units_before,
        "units_sold_later": outcome.units_later,
        "title": outcome.product.title,
    }


def discount_record(discount: Discount, names: Mapping[str, str], currency: str) -> Record:
    return {
        "date": discount.day.isoformat(),
        "sku": discount.product.sku,
        "site": names.get(discount.site),
        "finding": discount.finding,
        "price": money_field(discount.price, currency),
        "was_price": money_field(discount.was_price, currency),
        "lowest_before": money_field(discount.lowest_before, currency),
        "currency": currency,
        "days_seen": discount.days_seen,
        "title": discount.product.title,
        "url": discount.url,
    }


def recommended_record(row: AgainstRecommended, names: Mapping[str, str], currency: str) -> Record:
    return {
        "sku": row.product.sku,
        "site": names.get(row.site),
        "price": money_field(row.price, currency),
        "rrp": money_field(row.recommended, currency),
        "currency": currency,
        "gap": round(row.gap, 4),
        "days_under": row.days_under,
        "under_at_end": row.under_at_the_end,
        "title": row.product.title,
        "url": row.url,
    }


def missing_records(product: MissingProduct) -> list[Record]:
    """Give a row for each rival that lists the product."""
    return [
        {
            "gtin": product.gtin,
            "title": product.title,
            "brand": product.brand,
            "rivals": len(product.listings),
            "demand": product.demand,
            "searches": "; ".join(product.searches),
            "site": listing.site_name,
            "price": listing.price,
            "currency": listing.currency,
            "seen_on": listing.seen_on,
            "url": listing.url,
        }
        for listing in product.listings
    ]

"""Opportunities as output records."""

from decimal import Decimal

from pricedawn.model.money import money_field
from pricedawn.model.opportunity import Opportunity
from pricedawn.report.arithmetic import worked_sums
from pricedawn.report.buying import note
from pricedawn.report.wording import Wording

OPPORTUNITY_COLUMNS = (
    "gtin",
    "title",
    "supplier",
    "cost",
    "market_price",
    "margin",
    "demand",
    "kind",
    "sku",
    "currency",
    "margin_after_fees",
    "rivals",
    "rivals_in_stock",
    "our_cost",
    "saving",
    "winning_price",
    "was_cost",
    "since",
    "units_per_case",
    "keywords",
    "reason_code",
    "note",
    "arithmetic",
    "supplier_sku",
    "supplier_url",
    "market_site",
    "market_url",
    "match_method",
    "rests_on_text",
    "supplier_title",
    "matched_title",
    "supplier_category",
)


def opportunity_record(row: Opportunity, vat: Decimal, words: Wording) -> dict[str, object]:
    """Give an opportunity's output fields. Its amounts are in our currency."""
    currency = words.currency
    sale = row.at_market
    return {
        "gtin": row.gtin,
        "title": row.title,
        "supplier": row.supplier,
        "cost": money_field(row.cost.total if row.cost else None, currency),
        "market_price": money_field(row.market_price, currency),
        "margin": sale and _share_field(sale.margin),
        "demand": row.demand,
        "kind": row.kind,
        "sku": row.sku,
        "currency": currency,
        "margin_after_fees": sale and _share_field(sale.margin_after_fees),
        "rivals": row.rivals if row.supplier else None,
        "rivals_in_stock": row.rivals_in_stock if row.supplier else None,
        "our_cost": money_field(row.our_cost, currency),
        "saving": money_field(row.saving, currency),
        "winning_price": money_field(row.winning_price, currency),
        "was_cost": money_field(row.was.total if row.was else None, currency),
        "since": row.since and row.since.isoformat(),
        "units_per_case": row.cost and row.cost.units,
        "keywords": ", ".join(keyword.text for keyword in row.keywords) or None,
        "reason_code": row.obstacle,
        "note": note(row, words),
        "arithmetic": ". ".join(worked_sums(row, vat, words)) or None,
        "supplier_sku": row.supplier_sku,
        "supplier_url": row.supplier_url,
        "market_site": row.market_site,
        "market_url": row.market_url,
        "match_method": row.pairing and row.pairing.method,
        "rests_on_text": row.rests_on_text,
        "supplier_title": row.pairing and row.pairing.supplied.title,
        "matched_title": row.pairing and row.pairing.other.title,
        "supplier_category": row.supplier_category,
    }


def _share_field(share: Decimal) -> float:
    return round(float(share), 4)

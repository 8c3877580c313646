"""Suppliers side by side, needed costs and draft orders as output records. They are for us, and never to be sent."""

from collections.abc import Iterator
from decimal import Decimal

from pricedawn.model.draft_order import DraftOrder
from pricedawn.model.money import money_field
from pricedawn.model.supplied_product import SuppliedProduct
from pricedawn.report.csv_table import Record

OPTION_COLUMNS = (
    "sku", "gtin", "title", "supplier", "is_current", "is_cheapest", "cost", "currency", "units", "usual_quantity",
    "our_cost", "availability", "lead_days", "units_per_case", "least_units", "discount", "volume_from",
    "supplier_price", "supplier_currency", "units_priced", "cost_history", "reason_code", "by_text", "supplier_sku",
    "supplier_url",
)  # fmt: skip
LOSS_COLUMNS = (
    "sku", "gtin", "title", "our_price", "our_cost", "floor", "price_to_win", "needed_cost", "stake", "currency",
    "rival", "rival_price", "rival_shipping", "rival_url", "already_at_cost", "current_supplier", "supplier",
    "supplier_sku", "supplier_price", "wanted_price", "supplier_currency", "units_priced", "cut", "by_text",
    "is_worst_case",
)  # fmt: skip
ORDER_COLUMNS = (
    "supplier", "supplier_sku", "sku", "gtin", "title", "cases", "units_per_case", "units", "supplier_price",
    "units_priced", "amount", "supplier_currency", "includes_vat", "cost", "landed_total", "currency", "lead_days",
    "is_suggestion",
)  # fmt: skip


def option_records(product: SuppliedProduct, currency: str) -> Iterator[Record]:
    """Give a record for each supplier's offer of the product."""
    for option in product.options:
        supply = option.supply
        purchase = option.purchase
        discount = supply.order_terms.discount
        history = (f"{past.since} {money_field(past.total, currency)}" for past in supply.history)
        yield {
            "sku": product.sku,
            "gtin": product.gtin,
            "title": product.title,
            "supplier": option.supplier,
            "is_current": option.is_current if product.current_supplier else None,
            "is_cheapest": option is product.cheapest,
            "cost": purchase and money_field(purchase.cost.total, currency),
            "currency": currency,
            "units": purchase and purchase.units,
            "usual_quantity": product.usual_quantity,
            "our_cost": money_field(product.our_cost, currency),
            "availability": option.availability,
            "lead_days": supply.order_terms.lead_days,
            "units_per_case": supply.units_per_case,
            "least_units": supply.least_units,
            "discount": float(discount) if discount else None,
            "volume_from": purchase and purchase.volume_from,
            "supplier_price": purchase and _as_listed(purchase.cost.price),
            "supplier_currency": supply.currency,
            "units_priced": purchase and purchase.cost.units,
            "cost_history": "; ".join(history) or None,
            "reason_code": supply.obstacle,
            "by_text": option.by_text,
            "supplier_sku": supply.offer.sku,
            "supplier_url": supply.offer.url or None,
        }


def loss_records(product: SuppliedProduct, currency: str) -> Iterator[Record]:
    """Give a record for each supplier to ask, or else one with no supplier."""
    needed = product.needed
    if not needed:
        return
    loss: Record = dict.fromkeys(LOSS_COLUMNS)
    loss |= {
        "sku": product.sku,
        "gtin": product.gtin,
        "title": product.title,
        "our_price": money_field(needed.our_price, currency),
        "our_cost": money_field(product.our_cost, currency),
        "floor": money_field(needed.floor, currency),
        "price_to_win": money_field(needed.price_to_win, currency),
        "needed_cost": money_field(needed.cost, currency),
        "stake": money_field(needed.stake, currency),
        "currency": currency,
        "rival": needed.rival.site_name,
        "rival_price": money_field(needed.rival.price, currency),
        "rival_shipping": money_field(needed.rival.shipping, currency),
        "rival_url": needed.rival.url,
        "already_at_cost": ", ".join(dict.fromkeys(found.supplier for found in needed.low_enough)) or None,
        "current_supplier": product.current_supplier,
        "by_text": product.loss_rests_on_text,
        "is_worst_case": needed.is_worst_case,
    }
    if not needed.requests:
        yield loss
    for request in needed.requests:
        yield loss | {
            "supplier": request.supplier,
            "supplier_sku": request.code,
            "supplier_price": _as_listed(request.price),
            "wanted_price": _as_listed(request.wanted_price),
            "supplier_currency": request.currency,
            "units_priced": request.units_priced,
            "cut": float(request.cut),
        }


def order_records(order: DraftOrder, currency: str, *, is_suggestion: bool) -> Iterator[Record]:
    for line in order.lines:
        supply = line.option.supply
        purchase = line.purchase
        yield {
            "supplier": order.supplier,
            "supplier_sku": supply.offer.sku,
            "sku": line.product.sku,
            "gtin": line.product.gtin,
            "title": line.product.title,
            "cases": purchase.cases,
            "units_per_case": purchase.units_per_case,
            "units": purchase.units,
            "supplier_price": _as_listed(purchase.cost.price),
            "units_priced": purchase.cost.units,
            "amount": money_field(line.amount, supply.currency),
            "supplier_currency": supply.currency,
            "includes_vat": bool(purchase.cost.vat),
            "cost": money_field(purchase.cost.total, currency),
            "landed_total": money_field(purchase.landed_total, currency),
            "currency": currency,
            "lead_days": supply.order_terms.lead_days,
            "is_suggestion": is_suggestion,
        }


def _as_listed(price: Decimal | None) -> str | None:
    """A supplier's price is not rounded: a unit's may have more decimals than its currency."""
    return None if price is None else f"{price:f}"

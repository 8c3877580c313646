"""Suppliers side by side, needed costs and draft orders in words: what the pages and the weekly email say."""

from collections.abc import Iterator
from decimal import Decimal

from pricedawn.model.draft_order import DraftOrder
from pricedawn.model.money import Money
from pricedawn.model.supplied_product import LowEnough, NeededCost, PriceRequest, RivalPrice, SuppliedProduct
from pricedawn.model.supply import LandedCost, Purchase, Supply
from pricedawn.report.wording import Wording

_MOST_PAST_COSTS = 4
_SMALL_PRICE = 10


def buying_now(product: SuppliedProduct, words: Wording) -> str:
    """Say whom we buy from, at what cost and how many at a time, as far as the catalogue tells."""
    if not product.sku:
        return f"{words('side_by_side.not_ours')} {words('side_by_side.at_least_order')}"
    if not product.current_supplier:
        sentences = [words("side_by_side.supplier_unknown")]
    elif product.current_supplier in product.suppliers:
        sentences = [words("side_by_side.bought_from", supplier=product.current_supplier)]
    else:
        sentences = [words("side_by_side.bought_elsewhere", supplier=product.current_supplier)]
    if product.our_cost:
        sentences.append(words("side_by_side.our_cost", cost=words.money(product.our_cost)))
    if product.usual_quantity:
        sentences.append(words("side_by_side.at_usual", product.usual_quantity))
    else:
        sentences.append(words("side_by_side.at_least_order"))
    return " ".join(sentences)


def costs_in_short(product: SuppliedProduct, words: Wording) -> str:
    """Give each supplier's landed cost, in one line."""
    parts = []
    for option in product.options:
        cost = words.money(option.purchase.cost.total) if option.purchase else words("side_by_side.no_cost")
        mark = f" ({words('side_by_side.current').lower()})" if option.is_current else ""
        parts.append(f"{option.supplier} {cost}{mark}")
    return " · ".join(parts)


def quantity(purchase: Purchase, words: Wording) -> str:
    units = words("side_by_side.units", purchase.units)
    if purchase.units_per_case == 1:
        return units
    return words("side_by_side.in_cases", purchase.cases, units=units, size=words.number(purchase.units_per_case))


def listed_price(cost: LandedCost, words: Wording) -> str:
    """Give a price as the supplier states it."""
    basis = price_basis(cost.units, words, with_vat=bool(cost.vat))
    return f"{_unrounded(cost.price, cost.currency, words)} {basis}"


def price_basis(units: int, words: Wording, *, with_vat: bool) -> str:
    return words("side_by_side.with_vat" if with_vat else "side_by_side.net", per=words("side_by_side.per", units))


def order_terms(supply: Supply, words: Wording) -> Iterator[str]:
    if supply.order_terms.discount:
        yield words("side_by_side.discount", share=words.percent(supply.order_terms.discount))
    if supply.least_cases > 1:
        yield words("side_by_side.least", supply.least_cases * supply.units_per_case)
    for start, cost in supply.volume_costs:
        yield words("side_by_side.volume", start, cost=words.money(cost.total))


def lead_time(days: int | None, words: Wording) -> str:
    if days is None:
        return words("side_by_side.not_stated")
    return words("side_by_side.days", days) if days else words("side_by_side.at_once")


def cost_history(supply: Supply, words: Wording) -> str:
    steps = supply.history[-_MOST_PAST_COSTS:]
    if not steps:
        return words("side_by_side.no_history")
    if len(steps) == 1:
        return words("side_by_side.steady", day=words.day(steps[0].since))
    return " → ".join(f"{words.money(step.total)} ({words.day(step.since)})" for step in steps)


def rival_terms(rival: RivalPrice, words: Wording) -> Iterator[str]:
    """Say how the rival's figure differs from the bare price on its page."""
    if rival.is_equivalent:
        yield words("renegotiate.equivalent")
    if rival.is_promotion:
        yield words("renegotiate.promotion")
    if rival.shipping:
        yield words("renegotiate.shipping", amount=words.money(rival.shipping))
    if rival.shipping_unknown:
        yield words("renegotiate.shipping_unknown")


def rival_sells(rival: RivalPrice, words: Wording) -> str:
    return ", ".join(
        [words("buying.sell", site=rival.site_name, price=words.money(rival.price)), *rival_terms(rival, words)]
    )


def needed_sum(needed: NeededCost, words: Wording) -> str:
    """Write out the sum from the winning price to the cost."""
    if not needed.cost:
        return words("renegotiate.no_cost_wins")
    price = words.money(needed.price_to_win)
    if needed.our_shipping:
        price = f"{price}, {words('renegotiate.shipping', amount=words.money(needed.our_shipping))}"
    steps = [words.money(needed.price_to_win)]
    if needed.vat:
        steps.append(f"÷ {words('sum.vat', factor=words.factor(1 + needed.vat))}")
    steps.append(f"× (1 − {words.percent(needed.min_margin)}) = {words.money(needed.cost)}")
    return words("renegotiate.sum", price=price, sum=" ".join(steps))


def already_low(found: LowEnough, words: Wording) -> str:
    cost = words.money(found.purchase.cost.total)
    return words("renegotiate.already", found.purchase.units, supplier=found.supplier, cost=cost)


def what_to_ask(request: PriceRequest, words: Wording) -> str:
    cut = words.percent(request.cut)
    if not (request.price and request.wanted_price and request.currency and request.units_priced):
        return words("renegotiate.ask_share", supplier=request.supplier, cut=cut)
    return words(
        "renegotiate.ask",
        supplier=request.supplier,
        wanted=words.money(request.wanted_price, request.currency),
        basis=price_basis(request.units_priced, words, with_vat=bool(request.includes_vat)),
        price=_unrounded(request.price, request.currency, words),
        cut=cut,
    )


def order_total(order: DraftOrder, words: Wording) -> str:
    return " + ".join(words.money(total, currency) for currency, total in order.totals.items())


def order_in_short(order: DraftOrder, words: Wording) -> str:
    parts = [words("draft.lines", len(order.lines)), words("draft.landed", total=words.money(order.landed_total))]
    if order.lead_days is not None:
        parts.append(words("draft.lead", time=lead_time(order.lead_days, words)))
    return " · ".join(parts)


def least_amount_note(order: DraftOrder, words: Wording) -> str:
    """Say that an order is under the supplier's least amount, or can't be held against it. Give "" if all is well."""
    least = order.least_amount
    if not least or order.shortfall == 0:
        return ""
    amount = words.money(least.amount, least.currency)
    if order.shortfall is None:
        return words("draft.least_unchecked", amount=amount)
    return words("draft.under_least", amount=amount, shortfall=words.money(order.shortfall, least.currency))


def _unrounded(price: Decimal, currency: str, words: Wording) -> str:
    """Write a supplier's price. A small one may have more decimals than its currency, and keeps them."""
    if price >= _SMALL_PRICE or Money(price, currency).rounded() == price:
        return words.money(price, currency)
    return f"{currency}\N{NO-BREAK SPACE}{words.factor(price)}"

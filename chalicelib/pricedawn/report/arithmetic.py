"""An opportunity's figures, written so that a reader can check them."""

from collections.abc import Iterator
from decimal import Decimal

from pricedawn.model.opportunity import Opportunity, Sale
from pricedawn.model.supply import LandedCost
from pricedawn.report.wording import Wording


def worked_sums(row: Opportunity, vat: Decimal, words: Wording) -> Iterator[str]:
    """Write out the sums behind the landed cost, the saving and the margins, a line for each."""
    if row.cost:
        yield words("sum.cost", sum=_cost_sum(row.cost, row.discount, words))
    if row.saving and row.cost:
        saving = f"{words.money(row.our_cost)} − {words.money(row.cost.total)} = {words.money(row.saving)}"
        yield words("sum.saving", sum=saving)
    if row.at_market:
        yield words("sum.at_market", sum=_margin_sum(row.at_market, vat, words)) + _after_fees(row.at_market, words)
    if row.at_our_price and row.at_our_price != row.at_market:
        sale = row.at_our_price
        yield words("sum.at_our_price", sum=_margin_sum(sale, vat, words)) + _after_fees(sale, words)


def margin_text(margin: Decimal, words: Wording) -> str:
    """Write a margin as a percentage, with a sign only if it is a loss."""
    return words.percent(margin, signed=margin < 0)


def _cost_sum(cost: LandedCost, discount: Decimal | None, words: Wording) -> str:
    steps = [words.money(cost.price, cost.currency)]
    if discount:
        steps.append(f"({words('sum.discounted', share=words.percent(discount))})")
    if cost.currency != words.currency:
        steps.append(f"× {words.factor(cost.rate)}")
    if cost.units > 1:
        steps.append(f"÷ {words('sum.case', cost.units)}")
    if cost.vat:
        steps.append(f"÷ {words('sum.vat', factor=words.factor(1 + cost.vat))}")
    if cost.freight:
        steps.append(f"+ {words('sum.freight', amount=words.money(cost.freight))}")
    if cost.duty:
        steps.append(f"+ {words('sum.duty', amount=words.money(cost.duty))}")
    if len(steps) > 1:
        steps.append(f"= {words.money(cost.total)}")
    return " ".join(steps)


def _margin_sum(sale: Sale, shop_vat: Decimal, words: Wording) -> str:
    vat = shop_vat if sale.vat is None else sale.vat
    net_price = words.money(sale.price)
    if vat:
        net_price = f"({net_price} ÷ {words.factor(1 + vat)})"
    return f"1 − {words.money(sale.cost)} ÷ {net_price} = {margin_text(sale.margin, words)}"


def _after_fees(sale: Sale, words: Wording) -> str:
    """Give the end of a margin's line: what the fees leave of it, if there are any."""
    if not sale.fees:
        return ""
    margin = margin_text(sale.margin_after_fees, words)
    return f"; {words('sum.fees', amount=words.money(sale.fees), margin=margin)}"

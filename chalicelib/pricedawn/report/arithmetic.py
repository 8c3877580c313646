"""An opportunity's figures, written so that a reader can check them."""

from collections.abc import Iterator
from decimal import Decimal

from pricedawn.model.opportunity import Opportunity, Sale
from pricedawn.model.supply import LandedCost
from pricedawn.report.wording import Wording

_EXACT = "#,##0.######"


def arithmetic(row: Opportunity, vat: Decimal, words: Wording) -> Iterator[str]:
    if row.cost:
        yield _cost(row.cost, words)
    if row.saving and row.cost:
        ours, cost, saving = map(words.money, (row.our_cost, row.cost.total, row.saving))
        yield words("sum.saving", sum=f"{ours} − {cost} = {saving}")
    if row.at_market:
        yield _margin("sum.at_market", row.at_market, vat, words)
    if row.at_our_price and row.at_our_price != row.at_market:
        yield _margin("sum.at_our_price", row.at_our_price, vat, words)


def share(value: Decimal, words: Wording) -> str:
    """With its sign when it is a loss."""
    return words.percent(value, signed=value < 0)


def _cost(cost: LandedCost, words: Wording) -> str:
    steps = [words.money(cost.price, cost.currency)]
    if cost.currency != words.currency:
        steps.append(f"× {words.number(cost.rate, _EXACT)}")
    if cost.units > 1:
        steps.append(f"÷ {words('sum.case', cost.units)}")
    if cost.vat:
        steps.append(f"÷ {words('sum.vat', factor=words.number(1 + cost.vat, _EXACT))}")
    extras = {"freight": cost.freight, "duty": cost.duty}
    steps += [f"+ {words(f'sum.{name}', amount=words.money(amount))}" for name, amount in extras.items() if amount]
    if len(steps) > 1:
        steps.append(f"= {words.money(cost.total)}")
    return words("sum.cost", sum=" ".join(steps))


def _margin(key: str, sale: Sale, vat: Decimal, words: Wording) -> str:
    net = f"({words.money(sale.price)} ÷ {words.number(1 + vat, _EXACT)})" if vat else words.money(sale.price)
    line = words(key, sum=f"1 − {words.money(sale.cost)} ÷ {net} = {share(sale.margin, words)}")
    if not sale.fees:
        return line
    return f"{line}; {words('sum.fees', amount=words.money(sale.fees), margin=share(sale.margin_after_fees, words))}"

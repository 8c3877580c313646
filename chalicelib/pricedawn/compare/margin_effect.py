"""What following the day's advice would do to the margin."""

from collections.abc import Sequence
from decimal import Decimal

from pricedawn.model.comparison import Comparison
from pricedawn.model.margin import without_vat
from pricedawn.model.morning import MarginEffect


def margin_effect(comparisons: Sequence[Comparison], shop_vat: Decimal) -> MarginEffect | None:
    """Add up the changes of price without VAT, as if as many units were sold as today. None if there are no changes.

    A catalogue with no sales figures counts one unit of each product.
    """
    by_sales = any((comparison.product.units_sold or 0) > 0 for comparison in comparisons)
    changes = []
    margins = []
    for comparison in comparisons:
        product = comparison.product
        if not comparison.suggested_price or not product.price:
            continue
        units = max(product.units_sold or 0, 0) if by_sales else 1
        vat = product.vat_or(shop_vat)
        changes.append(without_vat(comparison.suggested_price - product.price, vat) * units)
        if product.cost:
            margins.append((without_vat(product.price, vat) - product.cost) * units)
    if not changes:
        return None
    return MarginEffect(
        from_cuts=sum((change for change in changes if change < 0), Decimal(0)),
        from_raises=sum((change for change in changes if change > 0), Decimal(0)),
        margin_now=sum(margins, Decimal(0)) if len(margins) == len(changes) else None,
        by_sales=by_sales,
    )

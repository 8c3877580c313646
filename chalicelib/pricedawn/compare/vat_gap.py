"""Whether our prices sit about one VAT from the rivals', as they do when one side's are read without it."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from math import log
from statistics import median, quantiles

from pricedawn.model.comparison import Comparison, Standing

_LEAST_PRODUCTS = 8
_LEAST_VAT = Decimal("0.07")  # shops differ by less than this for any number of reasons
_ABOUT_ONE_VAT = (0.75, 1.25)  # for the median product
_LEAST_GAP_OF_MOST = 0.4  # in VATs, for three products in four


@dataclass(frozen=True, kw_only=True)
class VatGap:
    we_are_under: bool
    products: int  # those compared


def find_vat_gap(comparisons: Iterable[Comparison], shop_vat: Decimal) -> VatGap | None:
    """Hold each product's price against its rivals' median shelf price, counting the gap in its own VAT."""
    gaps = []
    for comparison in comparisons:
        ours = comparison.product.price
        vat = comparison.product.vat_or(shop_vat)
        counting = (quote.shelf_price for quote in comparison.quotes if quote.standing is Standing.COUNTS)
        theirs = [price for price in counting if price]
        if ours and theirs and vat >= _LEAST_VAT:
            gaps.append(log(median(theirs) / ours) / log(1 + vat))
    if len(gaps) < _LEAST_PRODUCTS:
        return None
    we_are_under = median(gaps) > 0
    if not we_are_under:
        gaps = [-gap for gap in gaps]
    lower_quartile, middle, _ = quantiles(gaps)
    least, most = _ABOUT_ONE_VAT
    if least <= middle <= most and lower_quartile >= _LEAST_GAP_OF_MOST:
        return VatGap(we_are_under=we_are_under, products=len(gaps))
    return None

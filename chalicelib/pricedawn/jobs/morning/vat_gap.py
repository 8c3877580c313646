"""The warning that our prices, or the rivals', may have been read without their VAT."""

from collections.abc import Iterable

from pricedawn.compare.vat_gap import find_vat_gap
from pricedawn.model.comparison import Comparison
from pricedawn.report.wording import Wording
from pricedawn.settings.root import Settings


def vat_gap_notice(settings: Settings, comparisons: Iterable[Comparison], words: Wording) -> str:
    """Give the warning, or "" if there is no cause. While there is one, no file of prices may be offered."""
    if not settings.catalog.check_vat_gap:
        return ""
    gap = find_vat_gap(comparisons, settings.shop.vat)
    if not gap:
        return ""
    if gap.we_are_under and settings.catalog.prices_include_vat:
        advice = words("vat_gap.ours_net")
    elif gap.we_are_under:
        advice = words("vat_gap.theirs_gross")
    elif settings.catalog.prices_include_vat:
        advice = words("vat_gap.theirs_net")
    else:
        advice = words("vat_gap.ours_gross")
    finding = words("vat_gap.under" if gap.we_are_under else "vat_gap.over", gap.products)
    return f"{finding} {advice} {words('vat_gap.if_right')}"

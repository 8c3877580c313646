"""Comparisons and matches as output records."""

from pricedawn.model.comparison import Comparison, Standing
from pricedawn.model.match import Match
from pricedawn.model.money import Money, money_field
from pricedawn.report.sentences import advice_sentence, reason_sentence
from pricedawn.report.unit_prices import UnitPrice, our_unit_price, their_unit_price
from pricedawn.report.wording import Wording, wording_for

COMPARISON_COLUMNS = (
    "sku",
    "title",
    "our_price",
    "best_price",
    "best_site",
    "rivals",
    "verdict",
    "reason",
    "suggested_price",
    "advice",
    "reason_code",
    "currency",
    "gtin",
    "brand",
    "category",
    "best_url",
    "best_seen_at",
    "rule",
    "our_shipping",
    "best_shelf_price",
    "best_shipping",
    "best_promotion",
    "best_is_equivalent",
    "lowest_price",
    "turned_by",
    "our_unit_price",
    "best_unit_price",
    "unit",
)
ADVICE_COLUMNS = ("suggested_price", "advice", "rule")
"""Those of a comparison from which a cost can be worked out."""
BY_RIVAL_COLUMNS = ("sku", "title", "brand", "category", "currency", "verdict", "our_price", "our_shipping")
"""Those of a comparison that stand before a column for each rival."""
MATCH_COLUMNS = (
    "sku",
    "site",
    "offer_id",
    "kind",
    "method",
    "score",
    "components",
    "review",
    "size_ratio",
    "product_id",
)


def comparison_record(comparison: Comparison, language: str | Wording = "en") -> dict[str, object]:
    """Give a comparison's output fields. Its sentences are in `language`: a code, or the report's own wording."""
    product = comparison.product
    best = comparison.best
    currency = comparison.currency
    words = wording_for(language, currency) if isinstance(language, str) else language
    return {
        "sku": product.sku,
        "title": product.title,
        "our_price": money_field(product.price, currency),
        "best_price": money_field(comparison.best_price, currency),
        "best_site": best and best.site_name,
        "rivals": comparison.rivals,
        "verdict": comparison.verdict,
        "reason": reason_sentence(comparison, words),
        "suggested_price": money_field(comparison.suggested_price, currency),
        "advice": advice_sentence(comparison, words) or None,
        "reason_code": comparison.why_unknown,
        "currency": currency,
        "gtin": product.gtin,
        "brand": product.brand,
        "category": product.category,
        "best_url": best and best.offer.url,
        "best_seen_at": best and best.offer.seen_at.isoformat(timespec="seconds"),
        "rule": comparison.advice and comparison.advice.rule,
        **_what_a_shopper_pays(comparison),
    }


def _what_a_shopper_pays(comparison: Comparison) -> dict[str, object]:
    """Give the parts of the two figures that are compared, the lowest price of any kind, and the prices per unit."""
    product = comparison.product
    currency = comparison.currency
    best = comparison.best
    deal = best.deal if best else None
    our_shipping = None
    if comparison.our_shipping and product.price:
        our_shipping = comparison.our_shipping.on(product.price)
    counting = [quote for quote in comparison.quotes if quote.standing is Standing.COUNTS]
    lowest = min((quote.lowest_price for quote in counting if quote.lowest_price), default=None)
    ours = our_unit_price(product)
    theirs = their_unit_price(product, best) if best else None
    return {
        "our_shipping": money_field(our_shipping, currency),
        "best_shelf_price": money_field(best.shelf_price if best else None, currency),
        "best_shipping": money_field(deal.shipping if deal else None, currency),
        "best_promotion": deal and deal.promotion and (deal.promotion.label or deal.promotion.kind),
        "best_is_equivalent": best and best.is_equivalent,
        "lowest_price": money_field(lowest, currency),
        "turned_by": comparison.turned_by and comparison.turned_by.site_name,
        "our_unit_price": _unit_price_field(ours, currency),
        "best_unit_price": _unit_price_field(theirs, currency),
        "unit": ours and ours.unit,
    }


def _unit_price_field(unit_price: UnitPrice | None, currency: str) -> str | None:
    if unit_price is None:
        return None
    return money_field(Money(unit_price.price, currency).rounded(), currency)


def rival_column(name: str) -> str:
    """Give the header of a rival's column: its name, unless one of our own columns has that."""
    return f"{name} (rival)" if name.casefold() in BY_RIVAL_COLUMNS else name


def by_rival_record(comparison: Comparison, words: Wording) -> dict[str, object]:
    """Give each rival's lowest price that counts, as it is compared. A rival with none has no field."""
    record = comparison_record(comparison, words)
    record = {column: record[column] for column in BY_RIVAL_COLUMNS}
    for quote in comparison.quotes:  # the cheapest come first
        if quote.standing is Standing.COUNTS:
            record.setdefault(rival_column(quote.site_name), money_field(quote.price, comparison.currency))
    return record


def match_record(match: Match, site_name: str | None) -> dict[str, object]:
    return {
        "sku": match.sku,
        "site": site_name,
        "offer_id": match.offer_id,
        "kind": match.kind,
        "method": match.method,
        "score": match.score,
        "components": match.components,
        "review": match.review,
        "size_ratio": match.size_ratio,
    }

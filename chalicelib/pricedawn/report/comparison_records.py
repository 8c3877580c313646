"""Comparisons and matches as output records."""

from pricedawn.model.comparison import Comparison
from pricedawn.model.match import Match
from pricedawn.model.money import money_field
from pricedawn.report.sentences import advice_sentence, reason_sentence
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
)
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
    }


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

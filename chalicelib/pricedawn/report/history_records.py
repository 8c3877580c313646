"""The market's history, and its changes, as output records."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal

from pricedawn.model.comparison import Standing
from pricedawn.model.market_history import (
    MarketChange,
    MorningRecord,
    OfferHistory,
    OwnStep,
    ProductHistory,
    RivalStep,
    step_on,
)
from pricedawn.model.money import money_field
from pricedawn.report.offer_records import other_price_record

HISTORY_COLUMNS = (
    "date",
    "sku",
    "site",
    "price",
    "our_price",
    "currency",
    "standing",
    "was_price",
    "other_prices",
    "stated_price",
    "stated_currency",
    "our_cost",
    "units_sold",
    "verdict",
    "index",
    "title",
    "brand",
    "category",
    "offer_id",
    "url",
)
CHANGE_COLUMNS = (
    "date",
    "sku",
    "site",
    "kind",
    "before",
    "after",
    "currency",
    "seen_at",
    "was_price",
    "promotion",
    "title",
    "brand",
    "category",
    "offer_id",
    "url",
)

_SEEN = (
    Standing.COUNTS,
    Standing.DOUBTED,
    Standing.NO_RATE,
    Standing.NO_PRICE,
    Standing.OUT_OF_STOCK,
    Standing.SECOND_HAND,
)
"""The standings of an offer that its shop shows. Of a rival's several offers, the row has the first in this order."""


def history_records(
    history: ProductHistory, first: date, last: date, *, mornings: Mapping[date, MorningRecord], currency: str
) -> Iterator[dict[str, object]]:
    """Yield a row for each day and each rival that showed the product, as things stood at the end of that day."""
    product = history.product
    by_site = defaultdict(list)
    for offer in sorted(history.offers, key=lambda offer: offer.site_name):
        by_site[offer.site].append(offer)
    if not by_site or (history.is_new and not history.own):
        return
    if history.is_new:
        first = max(first, history.own[0].day)
    first = max(first, min(offer.steps[0].day for offer in history.offers))
    for count in range((last - first).days + 1):
        day = first + timedelta(days=count)
        ours = _our_fields(history, day, mornings.get(day), currency)
        for offers in by_site.values():
            if shown := _best_on(offers, day):
                offer, step = shown
                yield {
                    "date": day.isoformat(),
                    "sku": product.sku,
                    "site": offer.site_name,
                    "price": money_field(step.price, currency),
                    **ours,
                    "currency": currency,
                    "standing": step.standing,
                    "was_price": money_field(step.was_price, currency),
                    "other_prices": [other_price_record(other, currency) for other in step.promotions],
                    "stated_price": money_field(step.asked, step.currency or currency),
                    "stated_currency": step.asked and (step.currency or currency),
                    "title": product.title,
                    "brand": product.brand,
                    "category": product.category,
                    "offer_id": offer.offer_id,
                    "url": offer.url,
                }


def _our_fields(history: ProductHistory, day: date, morning: MorningRecord | None, currency: str) -> dict[str, object]:
    ours = step_on(history.own, day) or OwnStep(day)
    verdict = step_on(history.verdicts, day) if morning else None
    return {
        "our_price": money_field(ours.price, currency),
        "our_cost": money_field(ours.cost, currency),
        "units_sold": history.sales.on(day) if history.sales else None,
        "verdict": verdict.verdict if verdict else None,
        "index": round(morning.index, 2) if morning and morning.index else None,
    }


def _best_on(offers: Sequence[OfferHistory], day: date) -> tuple[OfferHistory, RivalStep] | None:
    """Pick a rival's cheapest offer of the day, or else one that says why it has no price."""
    shown = []
    for offer in offers:
        step = step_on(offer.steps, day)
        if step and step.standing in _SEEN:
            shown.append((offer, step))
    return min(shown, key=lambda pair: (_SEEN.index(pair[1].standing), pair[1].price or Decimal(0)), default=None)


def change_record(change: MarketChange, currency: str) -> dict[str, object]:
    product = change.product
    offer = change.offer
    return {
        "date": change.day.isoformat(),
        "sku": product.sku,
        "site": offer and offer.site_name,
        "kind": change.kind,
        "before": money_field(change.before, currency),
        "after": money_field(change.after, currency),
        "currency": currency,
        "seen_at": change.at and change.at.isoformat(timespec="seconds"),
        "was_price": money_field(change.was_price, currency),
        "promotion": change.promotion and other_price_record(change.promotion, currency),
        "title": product.title,
        "brand": product.brand,
        "category": product.category,
        "offer_id": offer and offer.offer_id,
        "url": offer and offer.url,
    }

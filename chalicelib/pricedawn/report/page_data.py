"""What the page's script reads: a short row for each product, and its evidence in blocks that are opened on demand."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal

from pricedawn.model.comparison import Comparison, Quote, Standing
from pricedawn.model.morning import Morning
from pricedawn.report import sentences
from pricedawn.report.links import Links, NoLinks, web_link
from pricedawn.report.rendering import clip
from pricedawn.report.wording import Wording
from pricedawn.text.names import name_key

BLOCK = 500
MOST_QUOTES = 40
ALL_LINKS_UP_TO = 5000
"""Products. A signed link takes time and room, so past this only the offer behind the verdict has one."""


def product_rows(morning: Morning) -> list[tuple[object, ...]]:
    """In the order of FIELDS in page.js."""
    topics = _topics(morning)
    brands = _one_spelling(item.product.brand for item in morning.comparisons)
    categories = _one_spelling(item.product.category for item in morning.comparisons)
    return [
        (
            *((product := item.product).sku, clip(product.title, 300), product.gtin, item.verdict),
            *(
                brands[name_key(product.brand)],
                categories[name_key(product.category)],
                item.best and item.best.site_name,
            ),
            *map(_float, (product.price, item.best_price, item.suggested_price, morning.stakes.get(product.sku))),
            topics.get(product.sku, ()),
            item.why_unknown,
            sorted({quote.site_name for quote in item.quotes if quote.standing is not Standing.SIMILAR}),
        )
        for item in morning.comparisons
    ]


def evidence_blocks(morning: Morning, words: Wording, links: Links) -> Iterator[list[dict[str, object]]]:
    for start in range(0, len(morning.comparisons), BLOCK):
        yield [_evidence(item, morning, words, links) for item in morning.comparisons[start : start + BLOCK]]


def _topics(morning: Morning) -> dict[str, list[str]]:
    lists = {"defend": morning.to_defend, "lower": morning.to_lower, "raise": morning.to_raise, "stuck": morning.stuck}
    lists |= {kind: [change.comparison for change in changes] for kind, changes in morning.changes.items()}
    topics = defaultdict(list)
    for topic, items in lists.items():
        for item in items:
            topics[item.product.sku].append(topic)
    return topics


def _one_spelling(names: Iterable[str | None]) -> dict[str, str]:
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(name_key(name), name or "")
    return spellings


def _evidence(item: Comparison, morning: Morning, words: Wording, links: Links) -> dict[str, object]:
    small = len(morning.comparisons) <= ALL_LINKS_UP_TO
    ours = morning.own_prices.get(item.product.sku, ())
    return {
        "reason": sentences.reason_sentence(item, words),
        "advice": sentences.advice_sentence(item, words),
        "url": web_link(item.product.url),
        "ours": [(_offset(day, morning), float(price)) for day, price in ours],
        "quotes": [
            _quote(quote, morning, words, links if small or quote is (item.witness or item.best) else NoLinks())
            for quote in item.quotes[:MOST_QUOTES]
        ],
    }


def _quote(quote: Quote, morning: Morning, words: Wording, links: Links) -> dict[str, object]:
    offer = quote.offer
    drawn = quote.standing not in (Standing.SECOND_HAND, Standing.IGNORED_SELLER, Standing.IGNORED_RIVAL)
    return {
        "site": quote.site_name,
        "title": clip(offer.title, 200),
        "seller": clip(offer.seller),
        "url": web_link(offer.url),
        "price": _float(quote.price),
        "asked": sentences.asked_phrase(quote, words),
        "ourSize": sentences.our_size_phrase(quote, words),
        "counts": quote.standing is Standing.COUNTS,
        "standing": sentences.standing_phrase(quote, words),
        "seen": words.moment(offer.seen_at),
        "source": sentences.source_phrase(quote, words),
        "match": sentences.match_phrase(quote, words),
        "parts": sentences.parts_phrase(quote, words),
        "wrong": None if quote.standing is Standing.SIMILAR else web_link(links.not_the_same(quote.match)),
        "spells": [
            (_offset(s.first, morning), _offset(s.last, morning), float(s.price)) for s in quote.spells if drawn
        ],
    }


def _offset(day: date, morning: Morning) -> int:
    return (day - morning.day).days


def _float(amount: Decimal | None) -> float | None:
    return None if amount is None else float(amount)

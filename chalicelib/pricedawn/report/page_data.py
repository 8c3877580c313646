"""What the page's script reads: a short row for each product, and its evidence in blocks that are opened on demand."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal

from pricedawn.model.comparison import Comparison, Quote, Standing
from pricedawn.model.match import MatchKind
from pricedawn.model.money import decimals_of
from pricedawn.model.morning import Morning, RejectedOffer
from pricedawn.model.trail import TRAIL_LENGTH
from pricedawn.report import deals, sentences, unit_prices
from pricedawn.report.clipping import clip
from pricedawn.report.links import Links, web_link
from pricedawn.report.wording import Wording
from pricedawn.text.names import name_key

AgainstEachRival = Callable[[Comparison], dict[str, Comparison]]
"""Judges a product against each of its rivals alone, and gives the results by the rival's name."""

_PRODUCTS_PER_BLOCK = 500
_MOST_QUOTES = 40
_ALL_LINKS_UP_TO = 5000
"""Products. A signed link takes time and room, so past this only the offer behind the verdict has one."""

_SCRIPT_TEXT_SECTIONS = ("page", "verdict", "unknown", "column", "evidence")
_NOT_CHARTED = (Standing.SECOND_HAND, Standing.IGNORED_SELLER, Standing.IGNORED_RIVAL)


def script_settings(morning: Morning, words: Wording) -> dict[str, object]:
    """Give what the script needs to write texts, amounts and days as the rest of the page does."""
    return {
        "locale": str(words.locale).replace("_", "-"),
        "aroundMoney": (words.before_money, words.after_money),
        "decimals": decimals_of(words.currency),
        "day": morning.day,
        "chartDays": TRAIL_LENGTH.days,
        "block": _PRODUCTS_PER_BLOCK,
        "texts": {key: text for key, text in words.texts.items() if key.partition(".")[0] in _SCRIPT_TEXT_SECTIONS},
    }


def product_rows(morning: Morning, against_each_rival: AgainstEachRival) -> list[tuple[object, ...]]:
    """Give the table's rows, with their values in the order of FIELDS in page.js. They have no names, to save room."""
    topics = _topics_by_sku(morning)
    brands = _first_spellings(comparison.product.brand for comparison in morning.comparisons)
    categories = _first_spellings(comparison.product.category for comparison in morning.comparisons)
    rows: list[tuple[object, ...]] = []
    for comparison in morning.comparisons:
        product = comparison.product
        outcome = _outcome(comparison)
        rivals = {name: _outcome(alone) for name, alone in against_each_rival(comparison).items()}
        row = (
            product.sku,
            clip(product.title, 300),
            product.gtin,
            brands[name_key(product.brand)],
            categories[name_key(product.category)],
            comparison.best and comparison.best.site_name,
            _json_number(product.price),
            _json_number(comparison.suggested_price),
            _json_number(morning.stakes.get(product.sku)),
            topics.get(product.sku, ()),
            outcome,
            {name: None if alone == outcome else alone for name, alone in rivals.items()},  # None saves repeating it
        )
        rows.append(row)
    return rows


def evidence_blocks(morning: Morning, words: Wording, links: Links) -> Iterator[list[dict[str, object]]]:
    """Give what each product's dialog shows, in the order of the rows."""
    evidence = _EvidenceWriter(morning, words, links)
    for start in range(0, len(morning.comparisons), _PRODUCTS_PER_BLOCK):
        block = morning.comparisons[start : start + _PRODUCTS_PER_BLOCK]
        yield [evidence.of_product(comparison) for comparison in block]


def _outcome(comparison: Comparison) -> list[object]:
    """Give the cells that depend on the rival, in the order of OUTCOME in page.js, less the empty ones at the end."""
    values: list[object] = [
        comparison.verdict,
        _json_number(comparison.best_price),
        comparison.why_unknown,
        _our_price_delivered(comparison),
        comparison.turned_by is not None,
        comparison.best and comparison.best.is_equivalent,
    ]
    while not values[-1]:
        values.pop()
    return values


def _our_price_delivered(comparison: Comparison) -> float | None:
    """Give our price with shipping, where that is what the gap is measured from."""
    if not comparison.our_shipping or comparison.loses_on_the_shelf_alone:
        return None
    return _json_number(comparison.our_figure)


def _topics_by_sku(morning: Morning) -> dict[str, list[str]]:
    """Say which to-do lists and which kinds of change each product is in, for the page's filter."""
    actions = morning.actions
    lists = {"defend": actions.to_defend, "lower": actions.to_lower, "raise": actions.to_raise, "stuck": actions.stuck}
    lists |= {"under_floor": actions.under_floor, "room": actions.with_room}
    lists["left_alone" if morning.shows_advice else "losses"] = actions.left_alone
    for kind, changes in morning.changes.items():
        lists[kind] = [change.comparison for change in changes]
    lists["review"] = [
        comparison for comparison in morning.comparisons if comparison.product.sku in morning.review.skus
    ]
    lists["turned"] = [comparison for comparison in morning.comparisons if comparison.turned_by]
    topics = defaultdict(list)
    for topic, comparisons in lists.items():
        for comparison in comparisons:
            topics[comparison.product.sku].append(topic)
    return topics


def _first_spellings(names: Iterable[str | None]) -> dict[str, str]:
    """Map each name's key to its first spelling, so that "Nivea" and "NIVEA" are one choice in a filter."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(name_key(name), name or "")
    return spellings


def _listed(quotes: Sequence[Quote]) -> list[Quote]:
    """Keep the first offers, and past those the first of each rival that has none yet."""
    listed = list(quotes[:_MOST_QUOTES])
    for quote in quotes[_MOST_QUOTES:]:
        if all(other.site_name != quote.site_name for other in listed):
            listed.append(quote)
    return listed


def _is_charted(quote: Quote) -> bool:
    """Tell whether the offer's past prices are a rival's prices of this very product."""
    return bool(quote.spells) and quote.match.kind is MatchKind.IDENTICAL and quote.standing not in _NOT_CHARTED


class _EvidenceWriter:
    def __init__(self, morning: Morning, words: Wording, links: Links) -> None:
        self._morning = morning
        self._words = words
        self._links = links

    def of_product(self, comparison: Comparison) -> dict[str, object]:
        own_prices = self._morning.own_prices.get(comparison.product.sku, ())
        rejected = self._morning.rejected.get(comparison.product.sku, [])
        return {
            "reason": sentences.reason_sentence(comparison, self._words),
            "advice": sentences.advice_sentence(comparison, self._words) if self._morning.shows_advice else "",
            "rule": sentences.rule_phrase(comparison, self._words),
            "url": web_link(comparison.product.url),
            "delivered": comparison.our_shipping is not None,
            "perUnit": unit_prices.unit_price_phrase(unit_prices.our_unit_price(comparison.product), self._words),
            "ours": [(self._days_from_today(day), float(comparison.delivered(price))) for day, price in own_prices],
            "quotes": [self._of_quote(quote, comparison) for quote in _listed(comparison.quotes)],
            "lines": [self._chart_line(quote) for quote in comparison.quotes if _is_charted(quote)],
            "check": sentences.check_sentence(comparison, self._words),
            "rejected": [self._of_rejected(offer) for offer in rejected[:_MOST_QUOTES]],
        }

    def _of_rejected(self, rejected: RejectedOffer) -> dict[str, object]:
        offer = rejected.offer
        command = ["pricedawn", "review", "--undo", rejected.site_name, offer.external_id, rejected.match.sku]
        return {
            "site": rejected.site_name,
            "title": clip(offer.title, 200),
            "url": web_link(offer.url),
            "moment": self._words.moment(rejected.decided_at),
            "undoUrl": web_link(self._links.not_the_same(rejected.match)),
            "undoCommand": shlex.join(command),
        }

    def _of_quote(self, quote: Quote, comparison: Comparison) -> dict[str, object]:
        offer = quote.offer
        words = self._words
        only_where_set = {
            "equivalent": quote.is_equivalent,
            "promotions": deals.promotion_lines(quote, words),
            "sum": deals.sum_phrase(quote, words),
            "perUnit": unit_prices.unit_price_phrase(unit_prices.their_unit_price(comparison.product, quote), words),
        }
        return {
            **{name: value for name, value in only_where_set.items() if value},
            "site": quote.site_name,
            "title": clip(offer.title, 200),
            "seller": clip(offer.seller),
            "url": web_link(offer.url),
            "price": _json_number(quote.price),
            "asked": sentences.asked_phrase(quote, words),
            "ourSize": sentences.our_size_phrase(quote, words),
            "counts": quote.standing is Standing.COUNTS,
            "standing": sentences.standing_phrase(quote, words),
            "seen": words.moment(offer.seen_at),
            "source": sentences.source_phrase(quote, words),
            "match": sentences.match_phrase(quote, words),
            "parts": sentences.parts_phrase(quote, words),
            "wrong": self._not_the_same_link(quote, comparison),
        }

    def _not_the_same_link(self, quote: Quote, comparison: Comparison) -> str | None:
        if quote.standing is Standing.SIMILAR:
            return None
        decides_verdict = quote is (comparison.explaining_quote or comparison.best)
        if len(self._morning.comparisons) > _ALL_LINKS_UP_TO and not decides_verdict:
            return None
        return web_link(self._links.not_the_same(quote.match))

    def _chart_line(self, quote: Quote) -> tuple[str, list[tuple[float, ...]]]:
        """Give the rival's name and the offer's spells: first day, last day, price, and that of a promotion if any."""
        spells = []
        for spell in quote.spells:
            days = (self._days_from_today(spell.first), self._days_from_today(spell.last))
            prices = [float(price) for price in (spell.price, spell.lower_price) if price]
            spells.append((*days, *prices))
        return quote.site_name, spells

    def _days_from_today(self, day: date) -> int:
        return (day - self._morning.day).days


def _json_number(amount: Decimal | None) -> float | None:
    if amount is None:
        return None
    return float(amount)

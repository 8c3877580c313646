"""The morning's tables."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import chain, islice

from pricedawn.model.comparison import Comparison, Quote
from pricedawn.model.morning import Morning
from pricedawn.report import overview, sentences
from pricedawn.report.sheet import Cell, Column, Sheet
from pricedawn.report.wording import Wording

MOST_ROWS = 10_000
"""For the sheets that detail the one of products, which is whole. Writing cells is most of a morning's work."""

_KINDS = {
    Cell.MONEY: ("ours", "best", "suggested", "stake", "cost", "floor", "price", "was", "our_size"),
    Cell.COUNT: ("rivals", "stock", "units_sold", "products", "row"),
    Cell.NUMBER: ("asked", "index", "trend"),
    Cell.SHARE: ("gap", "margin", "new_margin"),
    Cell.MOMENT: ("seen",),
    Cell.LINK: ("page",),
    Cell.VERDICT: ("verdict",),
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names}
_WIDTHS = {"product": 44, "listing": 44, "advice": 60, "reason": 60, "detail": 70, "problem": 90, "page": 40}
_WIDTHS |= {"source": 36, "match": 30, "standing": 34, "name": 30, "state": 28, "change": 20, "category": 22}
_WIDTHS |= {"gtin": 17, "seen": 17, "sku": 16, "file": 24}


def morning_sheets(morning: Morning, words: Wording) -> list[Sheet]:
    tables = {
        "todo": (
            "sku product verdict ours suggested stake best rival gap advice floor margin new_margin page seen",
            _todo,
        ),
        "changes": ("sku product change detail verdict ours rival was price page seen", _changes),
        "products": (
            "sku product brand category gtin verdict ours best rival gap rivals suggested reason advice cost stock "
            "units_sold page seen source match",
            _products,
        ),
        "offers": (
            "sku product rival price standing listing seller asked currency page seen source match our_size",
            _offers,
        ),
        "index": ("group name products index trend", _indices),
        "sites": ("site state detail", _sites),
    }
    return [
        Sheet(
            name=words(f"sheet.{key}"),
            columns=_columns(names, words),
            rows=partial(rows, morning, words),
            frozen_columns=1 if names.startswith("sku") else 0,
        )
        for key, (names, rows) in tables.items()
    ]


def problems_sheet(morning: Morning, words: Wording) -> Sheet:
    problems = morning.catalog.problems
    return Sheet(
        name=words("sheet.problems"),
        columns=_columns("file row column problem", words),
        rows=lambda: ((item.file, item.row, item.column, words.cause(item.message)) for item in problems),
    )


def summary_lines(morning: Morning, words: Wording) -> list[tuple[str, int | None]]:
    lines: list[tuple[str, int | None]] = [(overview.subject(morning, words), None), ("", None)]
    lines += [(notice, None) for notice in overview.notices(morning, words)]
    lines += [(words(f"tally.{verdict}"), count) for verdict, count in morning.counts.items()]
    lines += [(f"    {words(f'unknown.{why}')}", count) for why, count in morning.unknowns]
    notes = [overview.workload(morning, words), words(f"section.by_{morning.weight}"), *overview.basis(morning, words)]
    lengths = {
        "todo": len(morning.todo),
        "changes": sum(map(len, morning.changes.values())),
        "offers": sum(len(item.quotes) for item in morning.comparisons),
    }
    cut = [words(f"sheet.{key}") for key, length in lengths.items() if length > MOST_ROWS]
    notes += [words("section.cut_short", MOST_ROWS, sheet=name) for name in cut]
    return lines + [(note, None) for note in ("", *notes)]


def _columns(names: str, words: Wording) -> list[Column]:
    return [
        Column(words(f"column.{name}"), _KIND_OF.get(name, Cell.TEXT), _WIDTHS.get(name, 14)) for name in names.split()
    ]


def _todo(morning: Morning, words: Wording) -> Iterator[Sequence[object]]:
    for item in morning.todo[:MOST_ROWS]:
        product, suggested = item.product, item.suggested_price
        yield (
            *(product.sku, product.title, item.verdict, product.price, suggested, morning.stakes.get(product.sku)),
            *(item.best_price, item.best and item.best.site_name, item.gap, sentences.advice_sentence(item, words)),
            *(
                item.advice and item.advice.floor,
                _margin(item, product.price, morning),
                _margin(item, suggested, morning),
            ),
            *_evidence(item.best),
        )


def _margin(item: Comparison, price: Decimal | None, morning: Morning) -> Decimal | None:
    return 1 - item.product.cost * (1 + morning.vat) / price if price and item.product.cost else None


def _changes(morning: Morning, words: Wording) -> Iterator[Sequence[object]]:
    for change in islice(chain.from_iterable(morning.changes.values()), MOST_ROWS):
        item, quote = change.comparison, change.quote
        yield (
            *(item.product.sku, item.product.title, words(f"change.{change.kind}")),
            *(sentences.change_sentence(change, words), item.verdict, item.product.price),
            *(quote.site_name, change.was, quote.price, *_evidence(quote)),
        )


def _products(morning: Morning, words: Wording) -> Iterator[Sequence[object]]:
    for item in morning.comparisons:
        product, shown = item.product, item.witness or item.best
        yield (
            *(product.sku, product.title, product.brand, product.category, product.gtin, item.verdict, product.price),
            *(item.best_price, item.best and item.best.site_name, item.gap, item.rivals, item.suggested_price),
            *(sentences.reason_sentence(item, words), sentences.advice_sentence(item, words) or None),
            *(product.cost, product.stock, product.units_sold),
            *((*_evidence(shown), *_grounds(shown, words)) if shown else ()),
        )


def _offers(morning: Morning, words: Wording) -> Iterator[Sequence[object]]:
    pairs = ((item.product, quote) for item in morning.comparisons for quote in item.quotes)
    for product, quote in islice(pairs, MOST_ROWS):
        offer = quote.offer
        yield (
            *(product.sku, product.title, quote.site_name, quote.price, sentences.standing_phrase(quote, words)),
            *(offer.title, offer.seller, offer.price, quote.currency, *_evidence(quote), *_grounds(quote, words)),
            quote.price_at_our_size,
        )


def _evidence(quote: Quote | None) -> tuple[object, ...]:
    return (quote.offer.url, quote.offer.seen_at) if quote else ()


def _grounds(quote: Quote, words: Wording) -> tuple[str, str]:
    return sentences.source_phrase(quote, words), sentences.match_phrase(quote, words)


def _indices(morning: Morning, words: Wording) -> Iterator[Sequence[object]]:
    if whole := morning.overall:
        yield (words("section.all_products"), morning.shop, whole.products, whole.value, whole.trend)
    for grouping, rows in morning.indices.items():
        yield from ((words(f"group.{grouping}"), row.name, row.products, row.value, row.trend) for row in rows)


def _sites(morning: Morning, words: Wording) -> Iterator[Sequence[object]]:
    return ((line.name, line.state, line.detail) for line in overview.site_lines(morning, words))

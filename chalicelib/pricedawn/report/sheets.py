"""The sheets of the morning's workbook."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import chain, islice

from pricedawn.model.comparison import Quote
from pricedawn.model.margin import margin_of, without_vat
from pricedawn.model.morning import Morning, PriceIndex
from pricedawn.model.product import Product
from pricedawn.report import deals, overview, sentences, unit_prices
from pricedawn.report.opportunity_sheet import opportunity_sheet
from pricedawn.report.sheet import CellKind, ReportSheet, SheetColumn, SheetRow, SummaryLine
from pricedawn.report.wording import Wording

MOST_ROWS = 10_000
"""Of the sheets of to-dos, changes and offers, since writing cells is most of a morning's work. Products has all."""

_COLUMN_NAMES_OF_SHEET = {
    "todo": (
        "sku product verdict ours suggested stake best rival gap advice floor margin new_margin page seen check rule "
        "terms"
    ),
    "changes": "sku product change detail verdict ours rival was price page seen",
    "products": (
        "sku product brand category gtin verdict ours best rival gap rivals suggested reason advice cost stock "
        "units_sold page seen source match our_unit_price unit_price unit"
    ),
    "offers": (
        "sku product rival price standing listing seller asked currency page seen source match our_size "
        "shelf shipping lowest promotions our_unit_price unit_price unit"
    ),
    "index": "group name products index trend",
    "sites": "site state detail",
    "problems": "file row column problem",
}

_COLUMNS_OF_COSTS = ("cost", "margin")
_COLUMNS_OF_ADVICE = ("suggested", "advice", "floor", "new_margin", "check", "rule")

# Any other column holds text, and has the usual width.
_SPECIAL_COLUMNS = (
    SheetColumn("advice", width=60),
    SheetColumn("asked", CellKind.NUMBER),
    SheetColumn("best", CellKind.MONEY),
    SheetColumn("category", width=22),
    SheetColumn("change", width=20),
    SheetColumn("check", width=60),
    SheetColumn("cost", CellKind.MONEY),
    SheetColumn("detail", width=70),
    SheetColumn("file", width=24),
    SheetColumn("floor", CellKind.MONEY),
    SheetColumn("gap", CellKind.SHARE),
    SheetColumn("gtin", width=17),
    SheetColumn("index", CellKind.NUMBER),
    SheetColumn("listing", width=44),
    SheetColumn("lowest", CellKind.MONEY),
    SheetColumn("margin", CellKind.SHARE),
    SheetColumn("match", width=30),
    SheetColumn("name", width=30),
    SheetColumn("new_margin", CellKind.SHARE),
    SheetColumn("our_size", CellKind.MONEY),
    SheetColumn("our_unit_price", CellKind.MONEY),
    SheetColumn("ours", CellKind.MONEY),
    SheetColumn("page", CellKind.LINK, width=40),
    SheetColumn("price", CellKind.MONEY),
    SheetColumn("problem", width=90),
    SheetColumn("product", width=44),
    SheetColumn("products", CellKind.COUNT),
    SheetColumn("promotions", width=60),
    SheetColumn("reason", width=60),
    SheetColumn("rivals", CellKind.COUNT),
    SheetColumn("row", CellKind.COUNT),
    SheetColumn("rule", width=30),
    SheetColumn("seen", CellKind.MOMENT, width=17),
    SheetColumn("shelf", CellKind.MONEY),
    SheetColumn("shipping", CellKind.MONEY),
    SheetColumn("sku", width=16),
    SheetColumn("source", width=36),
    SheetColumn("stake", CellKind.MONEY),
    SheetColumn("standing", width=34),
    SheetColumn("state", width=28),
    SheetColumn("stock", CellKind.COUNT),
    SheetColumn("suggested", CellKind.MONEY),
    SheetColumn("terms", width=60),
    SheetColumn("trend", CellKind.NUMBER),
    SheetColumn("unit_price", CellKind.MONEY),
    SheetColumn("units_sold", CellKind.COUNT),
    SheetColumn("verdict", CellKind.VERDICT),
    SheetColumn("was", CellKind.MONEY),
)


def morning_sheets(morning: Morning, words: Wording) -> list[ReportSheet]:
    sheets = [
        _sheet("todo", _todo_rows(morning, words), words),
        _sheet("changes", _change_rows(morning, words), words),
        _sheet("products", _product_rows(morning, words), words),
        _sheet("offers", _offer_rows(morning, words), words),
        _sheet("index", _index_rows(morning, words), words),
        _sheet("sites", _site_rows(morning, words), words),
    ]
    if morning.opportunities:
        sheets.append(opportunity_sheet(morning.opportunities, words))
    if morning.catalog.problems:
        sheets.append(_sheet("problems", _problem_rows(morning, words), words))
    hidden: set[str] = set()
    if not morning.shows_costs:
        hidden.update(_COLUMNS_OF_COSTS)
    if not morning.shows_advice:
        hidden.update(_COLUMNS_OF_ADVICE)
        sheets[0] = replace(sheets[0], name=words("tally.lose"))
    return [_without_columns(sheet, hidden) for sheet in sheets] if hidden else sheets


def _without_columns(sheet: ReportSheet, hidden: set[str]) -> ReportSheet:
    rows = ({name: value for name, value in row.items() if name not in hidden} for row in sheet.rows)
    return replace(sheet, columns=[column for column in sheet.columns if column.name not in hidden], rows=rows)


def summary_lines(morning: Morning, words: Wording) -> list[SummaryLine]:
    """Write the first sheet: the answer, the notices, the counts, and notes on the other sheets."""
    blank = SummaryLine("")
    lines = [SummaryLine(overview.subject(morning, words)), blank]
    lines += [SummaryLine(notice) for notice in overview.notices(morning, words)]
    lines += [SummaryLine(words(f"tally.{verdict}"), count) for verdict, count in morning.counts.items()]
    lines += [SummaryLine(f"    {words(f'unknown.{why}')}", count) for why, count in morning.unknowns]
    lines.append(blank)
    lines.append(SummaryLine(overview.workload(morning, words)))
    if morning.margin:
        lines.append(SummaryLine(overview.margin(morning, words)))
    lines += [SummaryLine(line) for line in overview.reservations(morning, words)]
    if morning.review.pairs:
        lines.append(SummaryLine(overview.waiting_review(morning, words)))
    lines.append(SummaryLine(words(f"section.by_{morning.weight}")))
    lines += [SummaryLine(note) for note in overview.basis(morning, words)]
    for key in _sheets_cut_short(morning):
        lines.append(SummaryLine(words("section.cut_short", MOST_ROWS, sheet=words(f"sheet.{key}"))))
    return lines


def _sheets_cut_short(morning: Morning) -> list[str]:
    lengths = {
        "todo": len(morning.todo),
        "changes": sum(len(changes) for changes in morning.changes.values()),
        "offers": sum(len(comparison.quotes) for comparison in morning.comparisons),
    }
    return [key for key, length in lengths.items() if length > MOST_ROWS]


def _sheet(key: str, rows: Iterator[SheetRow], words: Wording) -> ReportSheet:
    special = {column.name: column for column in _SPECIAL_COLUMNS}
    names = _COLUMN_NAMES_OF_SHEET[key].split()
    return ReportSheet(
        name=words(f"sheet.{key}"),
        columns=[special.get(name, SheetColumn(name)) for name in names],
        rows=rows,
        frozen_columns=1 if names[0] == "sku" else 0,
    )


def _todo_rows(morning: Morning, words: Wording) -> Iterator[SheetRow]:
    for comparison in morning.todo[:MOST_ROWS]:
        product = comparison.product
        yield {
            "sku": product.sku,
            "product": product.title,
            "verdict": comparison.verdict,
            "ours": product.price,
            "suggested": comparison.suggested_price,
            "stake": morning.stakes.get(product.sku),
            "best": comparison.best_price,
            "rival": comparison.best and comparison.best.site_name,
            "gap": comparison.gap,
            "advice": sentences.advice_sentence(comparison, words),
            "floor": comparison.advice and comparison.advice.floor,
            "margin": _margin(product, product.price, morning.vat),
            "new_margin": _margin(product, comparison.suggested_price, morning.vat),
            **_where_seen(comparison.best),
            "check": sentences.check_sentence(comparison, words) or None,
            "rule": sentences.rule_phrase(comparison, words) or None,
            "terms": deals.terms_sentence(comparison, words) or None,
        }


def _margin(product: Product, price: Decimal | None, vat: Decimal) -> Decimal | None:
    if not price or not product.cost:
        return None
    return margin_of(cost=product.cost, net=without_vat(price, product.vat_or(vat)))


def _change_rows(morning: Morning, words: Wording) -> Iterator[SheetRow]:
    changes = chain.from_iterable(morning.changes.values())
    for change in islice(changes, MOST_ROWS):
        product = change.comparison.product
        yield {
            "sku": product.sku,
            "product": product.title,
            "change": words(f"change.{change.kind}"),
            "detail": sentences.change_sentence(change, words),
            "verdict": change.comparison.verdict,
            "ours": product.price,
            "rival": change.quote.site_name,
            "was": change.was,
            "price": change.price,
            **_where_seen(change.quote),
        }


def _product_rows(morning: Morning, words: Wording) -> Iterator[SheetRow]:
    for comparison in morning.comparisons:
        product = comparison.product
        deciding_quote = comparison.explaining_quote or comparison.best
        yield {
            "sku": product.sku,
            "product": product.title,
            "brand": product.brand,
            "category": product.category,
            "gtin": product.gtin,
            "verdict": comparison.verdict,
            "ours": product.price,
            "best": comparison.best_price,
            "rival": comparison.best and comparison.best.site_name,
            "gap": comparison.gap,
            "rivals": comparison.rivals,
            "suggested": comparison.suggested_price,
            "reason": sentences.reason_sentence(comparison, words),
            "advice": sentences.advice_sentence(comparison, words) or None,
            "cost": product.cost,
            "stock": product.stock,
            "units_sold": product.units_sold,
            **_where_seen(deciding_quote),
            **_how_read_and_matched(deciding_quote, words),
            **_unit_prices(product, comparison.best, words),
        }


def _offer_rows(morning: Morning, words: Wording) -> Iterator[SheetRow]:
    pairs = ((comparison.product, quote) for comparison in morning.comparisons for quote in comparison.quotes)
    for product, quote in islice(pairs, MOST_ROWS):
        yield {
            "sku": product.sku,
            "product": product.title,
            "rival": quote.site_name,
            "price": quote.price,
            "standing": _standing(quote, words),
            "listing": quote.offer.title,
            "seller": quote.offer.seller,
            "asked": quote.offer.price,
            "currency": quote.currency,
            **_where_seen(quote),
            **_how_read_and_matched(quote, words),
            "our_size": quote.price_at_our_size,
            "shelf": quote.shelf_price,
            "shipping": quote.deal and quote.deal.shipping,
            "lowest": quote.lowest_price if len(quote.deals) > 1 else None,
            "promotions": "; ".join(deals.promotion_lines(quote, words)) or None,
            **_unit_prices(product, quote, words),
        }


def _unit_prices(product: Product, quote: Quote | None, words: Wording) -> SheetRow:
    ours = unit_prices.our_unit_price(product)
    if not ours:
        return {}
    theirs = quote and unit_prices.their_unit_price(product, quote)
    return {"our_unit_price": ours.price, "unit_price": theirs and theirs.price, "unit": words(f"unit.{ours.unit}")}


def _standing(quote: Quote, words: Wording) -> str:
    standing = sentences.standing_phrase(quote, words)
    if quote.shipping_unknown and quote.price:
        return f"{standing}: {deals.sum_phrase(quote, words)}"
    return standing


def _where_seen(quote: Quote | None) -> SheetRow:
    if not quote:
        return {}
    return {"page": quote.offer.url, "seen": quote.offer.seen_at}


def _how_read_and_matched(quote: Quote | None, words: Wording) -> SheetRow:
    if not quote:
        return {}
    return {"source": sentences.source_phrase(quote, words), "match": sentences.match_phrase(quote, words)}


def _index_rows(morning: Morning, words: Wording) -> Iterator[SheetRow]:
    if morning.overall:
        yield _index_row(words("section.all_products"), morning.shop, morning.overall)
    for grouping, indices in morning.indices.items():
        for index in indices:
            yield _index_row(words(f"group.{grouping}"), index.name, index)


def _index_row(group: str, name: str, index: PriceIndex) -> SheetRow:
    return {"group": group, "name": name, "products": index.products, "index": index.value, "trend": index.trend}


def _site_rows(morning: Morning, words: Wording) -> Iterator[SheetRow]:
    for line in overview.site_lines(morning, words):
        yield {"site": line.name, "state": line.state, "detail": line.detail}


def _problem_rows(morning: Morning, words: Wording) -> Iterator[SheetRow]:
    for problem in morning.catalog.problems:
        yield {
            "file": problem.file,
            "row": problem.row,
            "column": problem.column,
            "problem": words.cause(problem.cause),
        }

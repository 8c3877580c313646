"""The sheet of opportunities."""

from collections.abc import Iterator
from decimal import Decimal

from pricedawn.model.opportunity import Opportunities, Opportunity
from pricedawn.report.arithmetic import worked_sums
from pricedawn.report.buying import demand_phrase, note, sections
from pricedawn.report.pairings import why_matched
from pricedawn.report.sheet import CellKind, ReportSheet, SheetColumn, SheetRow
from pricedawn.report.wording import Wording

_MOST_ROWS_PER_SECTION = 2500

_COLUMNS = (
    SheetColumn("product", CellKind.TEXT, 44),
    SheetColumn("opportunity", CellKind.TEXT, 24),
    SheetColumn("supplier", CellKind.TEXT, 18),
    SheetColumn("landed_cost", CellKind.MONEY, 14),
    SheetColumn("best", CellKind.MONEY, 14),
    SheetColumn("market_margin", CellKind.SHARE, 14),
    SheetColumn("after_fees", CellKind.SHARE, 14),
    SheetColumn("rivals", CellKind.COUNT, 10),
    SheetColumn("in_stock", CellKind.COUNT, 10),
    SheetColumn("our_cost", CellKind.MONEY, 14),
    SheetColumn("saving", CellKind.MONEY, 14),
    SheetColumn("demand", CellKind.NUMBER, 12),
    SheetColumn("searches", CellKind.TEXT, 36),
    SheetColumn("detail", CellKind.TEXT, 60),
    SheetColumn("arithmetic", CellKind.TEXT, 100),
    SheetColumn("sku", CellKind.TEXT, 16),
    SheetColumn("gtin", CellKind.TEXT, 17),
    SheetColumn("supplier_sku", CellKind.TEXT, 16),
    SheetColumn("supplier_page", CellKind.LINK, 40),
    SheetColumn("page", CellKind.LINK, 40),
    SheetColumn("seen", CellKind.MOMENT, 17),
    SheetColumn("supplier_title", CellKind.TEXT, 44),
    SheetColumn("matched_title", CellKind.TEXT, 44),
    SheetColumn("why_matched", CellKind.TEXT, 44),
    SheetColumn("supplier_category", CellKind.TEXT, 24),
)


def opportunity_sheet(opportunities: Opportunities, words: Wording) -> ReportSheet:
    return ReportSheet(name=words("buying.title"), columns=_COLUMNS, rows=_rows(opportunities, words), frozen_columns=1)


def _rows(opportunities: Opportunities, words: Wording) -> Iterator[SheetRow]:
    """Give each section's rows. One that is cut short ends with a row that says so."""
    for section in sections(opportunities):
        title = words(f"buying_part.{section.key}")
        for row in section.rows[:_MOST_ROWS_PER_SECTION]:
            yield {"opportunity": title, **_cells(row, opportunities.vat, words)}
        left_out = len(section.rows) - _MOST_ROWS_PER_SECTION
        if left_out > 0:
            yield {"opportunity": title, "product": words("buying.more_exported", left_out)}


def _cells(row: Opportunity, vat: Decimal, words: Wording) -> SheetRow:
    sale = row.at_market
    return {
        "product": row.title,
        "supplier": row.supplier,
        "landed_cost": row.cost and row.cost.total,
        "best": row.market_price,
        "market_margin": sale and sale.margin,
        "after_fees": sale and sale.margin_after_fees,
        "rivals": row.rivals if row.supplier else None,
        "in_stock": row.rivals_in_stock if row.supplier else None,
        "our_cost": row.our_cost,
        "saving": row.saving,
        "demand": row.demand and row.demand * 100,
        "searches": demand_phrase(row, words) or None,
        "detail": note(row, words),
        "arithmetic": ". ".join(worked_sums(row, vat, words)) or None,
        "sku": row.sku,
        "gtin": row.gtin,
        "supplier_sku": row.supplier_sku,
        "supplier_page": row.supplier_url,
        "page": row.market_url,
        "seen": row.seen_at,
        "supplier_title": row.pairing and row.pairing.supplied.title,
        "matched_title": row.pairing and row.pairing.other.title,
        "why_matched": row.pairing and why_matched(row.pairing, words),
        "supplier_category": row.supplier_category,
    }

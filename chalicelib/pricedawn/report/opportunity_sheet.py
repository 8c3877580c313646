"""The sheet of opportunities."""

from collections.abc import Iterator, Sequence
from functools import partial

from pricedawn.model.opportunity import Opportunities
from pricedawn.report.arithmetic import arithmetic
from pricedawn.report.buying import demand_phrase, parts, remarks
from pricedawn.report.sheet import Cell, Column, Sheet
from pricedawn.report.wording import Wording

MOST_OF_A_KIND = 2500

_COLUMNS = (
    ("product", Cell.TEXT, 44),
    ("opportunity", Cell.TEXT, 24),
    ("supplier", Cell.TEXT, 18),
    ("landed_cost", Cell.MONEY, 14),
    ("best", Cell.MONEY, 14),
    ("market_margin", Cell.SHARE, 14),
    ("after_fees", Cell.SHARE, 14),
    ("rivals", Cell.COUNT, 10),
    ("in_stock", Cell.COUNT, 10),
    ("our_cost", Cell.MONEY, 14),
    ("saving", Cell.MONEY, 14),
    ("demand", Cell.NUMBER, 12),
    ("searches", Cell.TEXT, 36),
    ("detail", Cell.TEXT, 60),
    ("arithmetic", Cell.TEXT, 100),
    ("sku", Cell.TEXT, 16),
    ("gtin", Cell.TEXT, 17),
    ("supplier_sku", Cell.TEXT, 16),
    ("supplier_page", Cell.LINK, 40),
    ("page", Cell.LINK, 40),
    ("seen", Cell.MOMENT, 17),
)


def opportunity_sheet(found: Opportunities, words: Wording) -> Sheet:
    columns = [Column(words(f"column.{name}"), kind, width) for name, kind, width in _COLUMNS]
    return Sheet(name=words("buying.title"), columns=columns, rows=partial(_rows, found, words), frozen_columns=1)


def _rows(found: Opportunities, words: Wording) -> Iterator[Sequence[object]]:
    for part in parts(found):
        for row in part.rows[:MOST_OF_A_KIND]:
            sale, rivals = row.at_market, (row.rivals, row.rivals_in_stock) if row.supplier else (None, None)
            yield (
                *(row.title, words(f"buying_part.{part.key}"), row.supplier, row.cost and row.cost.total),
                *(row.market_price, sale and sale.margin, sale and sale.margin_after_fees, *rivals),
                *(row.our_cost, row.saving, row.demand and row.demand * 100, demand_phrase(row, words) or None),
                *(" ".join(remarks(row, words)) or None, ". ".join(arithmetic(row, found.vat, words)) or None),
                *(row.sku, row.gtin, row.supplier_sku, row.supplier_url, row.market_url, row.seen_at),
            )
        if len(part.rows) > MOST_OF_A_KIND:
            yield words("buying.more_exported", len(part.rows) - MOST_OF_A_KIND), words(f"buying_part.{part.key}")

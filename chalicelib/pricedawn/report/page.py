"""report.html: one file that needs no network."""

import base64
import gzip
import hashlib
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import msgspec
from markupsafe import Markup, escape

from pricedawn.model.money import decimals_of
from pricedawn.model.morning import Morning
from pricedawn.report.links import Links, web_link
from pricedawn.report.page_data import BLOCK, evidence_blocks, product_rows
from pricedawn.report.price_files import NAMES
from pricedawn.report.rendering import clip, render, template_source
from pricedawn.report.sheet import Cell, Sheet
from pricedawn.report.wording import Wording

PACK_OVER = 3000
"""Products. A larger catalogue's data is compressed, to about a sixth."""

ANNEX_ROWS = 200
_SCRIPT_TEXTS = ("page.", "verdict.", "unknown.", "column.", "evidence.")


def source_of(name: str) -> str:
    return template_source(__package__, name)


def render_page(
    morning: Morning,
    words: Wording,
    links: Links,
    *,
    workbook_url: str | None,
    price_files: Mapping[str, bytes],
    annexes: Sequence[Sheet] = (),
) -> bytes:
    """Each annex is a table at the end of the page."""
    pack = len(morning.comparisons) > PACK_OVER
    settings = {
        "locale": str(words.locale).replace("_", "-"),
        "aroundMoney": (words.before_money, words.after_money),
        "decimals": decimals_of(words.currency),
        "day": morning.day,
        "block": BLOCK,
        "texts": {key: text for key, text in words.texts.items() if key.startswith(_SCRIPT_TEXTS)},
    }
    blocks = [_block("settings", settings, False), _block("rows", product_rows(morning), pack)]
    blocks += [_block(f"evidence-{n}", block, pack) for n, block in enumerate(evidence_blocks(morning, words, links))]
    blocks += [_block(f"file-{key}", content.decode(), pack) for key, content in price_files.items()]
    script = "\n".join(map(source_of, ("page_text.js", "page_chart.js", "page_product.js", "page.js")))
    return render(
        "page.html",
        words,
        morning=morning,
        links=links,
        workbook_url=workbook_url,
        downloads={key: NAMES[key] for key in price_files},
        annexes=[_annex(sheet, words) for sheet in annexes],
        sparkline=_sparkline,
        blocks=blocks,
        style=Markup(source_of("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    ).encode()


def _block(name: str, value: object, pack: bool) -> Markup:
    data = msgspec.json.encode(value)
    if pack:
        packed = base64.b64encode(gzip.compress(data, compresslevel=4, mtime=0)).decode()
        return Markup(f'<script type="application/gzip" id="data-{name}">{packed}</script>')
    text = data.decode().replace("<", "\\u003c").replace(">", "\\u003e")
    return Markup(f'<script type="application/json" id="data-{name}">{text}</script>')


def _annex(sheet: Sheet, words: Wording) -> dict[str, object]:
    rows = iter(sheet.rows())
    shown = [
        [(_cell(value, column.kind, words), column.kind) for value, column in zip(row, sheet.columns, strict=False)]
        for row in islice(rows, ANNEX_ROWS)
    ]
    return {"sheet": sheet, "rows": shown, "more": sum(1 for _ in rows)}


def _cell(value: Any, kind: Cell, words: Wording) -> str:
    if value is None:
        return ""
    if kind is Cell.LINK and web_link(value):
        return Markup('<a href="{}">{}</a>').format(value, clip(value.partition("://")[2], 40))
    formats: dict[Cell, Any] = {
        Cell.MONEY: words.money,
        Cell.COUNT: words.number,
        Cell.NUMBER: words.number,
        Cell.SHARE: words.percent,
        Cell.MOMENT: words.moment,
        Cell.VERDICT: lambda verdict: words(f"verdict.{verdict}"),
    }
    return escape(formats[kind](value) if kind in formats else clip(value, 500))


def _sparkline(series: Sequence[float]) -> str:
    """Points in a box of 100 by 30, which spans at least four index points so that noise stays flat."""
    middle, span = (max(series) + min(series)) / 2, max(max(series) - min(series), 4)
    step = 100 / (len(series) - 1)
    return " ".join(f"{day * step:.1f},{15 - (value - middle) / span * 26:.1f}" for day, value in enumerate(series))

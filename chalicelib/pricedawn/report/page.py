"""report.html: one file that needs no network."""

import base64
import gzip
from collections.abc import Mapping, Sequence

import msgspec
from markupsafe import Markup

from pricedawn.model.morning import Morning
from pricedawn.report.links import Links
from pricedawn.report.page_data import AgainstEachRival, evidence_blocks, product_rows, script_settings
from pricedawn.report.price_files import NAMES
from pricedawn.report.rendering import policy_hash, render, template_source
from pricedawn.report.wording import Wording

PACK_OVER = 200
"""Products. A larger catalogue's data is compressed, to about a sixth."""

_SCRIPTS = ("page_text.js", "page_address.js", "page_chart.js", "page_product.js", "page.js")
_LEAST_SPARKLINE_SPAN = 4  # index points, so that noise stays flat


def render_page(
    morning: Morning,
    words: Wording,
    links: Links,
    *,
    workbook_url: str | None,
    price_files: Mapping[str, bytes],
    against_each_rival: AgainstEachRival,
) -> bytes:
    """Write the page, with its style, its script, its data and the price files all inside it."""
    compress = len(morning.comparisons) > PACK_OVER
    blocks = [
        _data_block("settings", script_settings(morning, words), compress=False),
        _data_block("rows", product_rows(morning, against_each_rival), compress=compress),
    ]
    for number, evidence in enumerate(evidence_blocks(morning, words, links)):
        blocks.append(_data_block(f"evidence-{number}", evidence, compress=compress))
    for key, content in price_files.items():
        blocks.append(_data_block(f"file-{key}", content.decode(), compress=compress))
    script = "\n".join(template_source(__package__, name) for name in _SCRIPTS)
    html = render(
        "page.html",
        words,
        morning=morning,
        links=links,
        workbook_url=workbook_url,
        downloads={key: NAMES[key] for key in price_files},
        sparkline=_sparkline,
        blocks=blocks,
        style=Markup(template_source(__package__, "page.css")),
        script=Markup(script),
        script_hash=policy_hash(script),
    )
    return html.encode()


def _data_block(name: str, value: object, *, compress: bool) -> Markup:
    """Put a value into an element that the script reads. No text in the value can close that element."""
    data = msgspec.json.encode(value)
    if compress:
        packed = base64.b64encode(gzip.compress(data, compresslevel=4, mtime=0)).decode()
        return Markup(f'<script type="application/gzip" id="data-{name}">{packed}</script>')
    text = data.decode().replace("<", "\\u003c").replace(">", "\\u003e")
    return Markup(f'<script type="application/json" id="data-{name}">{text}</script>')


def _sparkline(series: Sequence[float]) -> str:
    """Give the points of an index's line, in a box of 100 by 30 with a margin of 2 above and below."""
    middle = (max(series) + min(series)) / 2
    span = max(max(series) - min(series), _LEAST_SPARKLINE_SPAN)
    step = 100 / (len(series) - 1)
    points = []
    for day, value in enumerate(series):
        x = day * step
        y = 15 - (value - middle) / span * 26
        points.append(f"{x:.1f},{y:.1f}")
    return " ".join(points)

"""Notes on the price files: which suggested prices they leave out, and what else an import changes."""

import io
from collections import defaultdict
from collections.abc import Sequence

from pricedawn.language.problem import Problem
from pricedawn.report.csv_table import write_csv
from pricedawn.report.price_files import LeftOut, PriceFiles
from pricedawn.report.wording import Wording

LEFT_OUT_FILE = "left-out-prices.csv"
CARRIES_STOCK = Problem.of("price_file.carries_stock")
_MOST_NAMED = 10  # for each reason


def price_file_notices(prices: PriceFiles, words: Wording) -> list[str]:
    """Give what a person must know before importing the files."""
    notices = []
    if prices.left_out_rows:
        notices.append(_left_out_notice(prices.left_out_rows, words))
    if prices.carries_stock:
        notices.append(words.cause(CARRIES_STOCK))
    return notices


def _left_out_notice(rows: Sequence[LeftOut], words: Wording) -> str:
    """Say how many are left out, and name the first few for each reason."""
    skus_by_reason = defaultdict(list)
    for row in rows:
        skus_by_reason[words.cause(row.reason)].append(row.sku)
    sentences = [words("notice.not_importable", len(rows))]
    is_cut = False
    for reason, skus in skus_by_reason.items():
        named = ", ".join(skus[:_MOST_NAMED])
        if len(skus) > _MOST_NAMED:
            named += "…"
            is_cut = True
        sentences.append(f"{named}: {reason}")
    if is_cut:
        sentences.append(words("notice.all_left_out", file=LEFT_OUT_FILE))
    return " ".join(sentences)


def left_out_csv(rows: Sequence[LeftOut], words: Wording) -> bytes:
    """List them all. It has no price column, so that it changes no price if someone imports it."""
    file = io.StringIO()
    records = [{"sku": row.sku, "title": row.title, "reason": words.cause(row.reason)} for row in rows]
    write_csv(file, ["sku", "title", "reason"], records)
    return file.getvalue().encode()

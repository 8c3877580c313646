"""A table as pages of JSON, with cursors that never skip or repeat a row."""

import hashlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Annotated

import msgspec

from pricedawn.report.csv_table import Record
from pricedawn.web.api.call import ApiCall
from pricedawn.web.api.errors import ApiError
from pricedawn.web.api.parameters import PAGING, USUAL_ROWS
from pricedawn.web.api.rows import Position
from pricedawn.web.api.tables import Rows

_Cursor = tuple[str, str, Annotated[int, msgspec.Meta(ge=0, le=10**9)]]  # `_digest_of_order`, and a Position


def json_page(call: ApiCall, rows: Rows) -> Record:
    order = _digest_of_order(call, rows)
    start = _position_in(call.query["cursor"], order) if "cursor" in call.query else Position()
    page = rows.page(start, call.query.get("limit", USUAL_ROWS))
    return {
        "as_of": rows.as_of,
        "total": page.total,
        "next_cursor": _cursor_at(page.next, order) if page.next else None,
        "notice": rows.notice,
        "items": [{column: record.get(column) for column in rows.columns} for record in page.records],
    }


def _digest_of_order(call: ApiCall, rows: Rows) -> str:
    """Sum up what decides which row stands where, so that a cursor is refused once that changes."""
    paging = [parameter.name for parameter in PAGING]
    filters = {name: value for name, value in call.query.items() if name not in paging}
    watchlist = call.grant.watchlist
    picks = watchlist and watchlist.picking_values
    described = msgspec.json.encode([rows.as_of, rows.columns, filters, picks], order="sorted")
    return hashlib.sha256(described).hexdigest()[:12]


def _cursor_at(position: Position, order: str) -> str:
    return urlsafe_b64encode(msgspec.json.encode((order, *position))).decode().rstrip("=")


def _position_in(cursor: str, order: str) -> Position:
    try:
        its_order, after_sku, rows = msgspec.json.decode(urlsafe_b64decode(f"{cursor}=="), type=_Cursor)
    except (ValueError, msgspec.DecodeError):
        raise ApiError("bad_request", '"cursor" is wrong. Send a page\'s `next_cursor` as it came.') from None
    if its_order != order:
        raise ApiError("start_again", "There is a newer report, or the filters changed. Start again with no cursor.")
    return Position(after_sku, rows)

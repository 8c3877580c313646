"""A table as one CSV file, whose address lasts. A file that is too large is refused, and never cut."""

import io
from collections.abc import Iterable, Iterator

from pricedawn.report.csv_table import Record, write_csv
from pricedawn.web.api.errors import ApiError
from pricedawn.web.api.parameters import Query
from pricedawn.web.api.tables import Rows

MOST_ROWS = 30_000  # more would not be written in the time that a request has on AWS


def csv_file(query: Query, rows: Rows, *, most_bytes: int) -> bytes:
    columns = _chosen_columns(query.get("columns"), rows.columns)
    part = query.get("part", 1)
    parts = query.get("parts", 1)
    if ("part" in query) != ("parts" in query) or part > parts:
        raise ApiError("bad_request", 'Give "part" and "parts" together, as in part=2&parts=3.')
    too_large = ApiError(
        "too_large",
        f"A file has up to {MOST_ROWS} rows and {most_bytes / 1e6:g} MB. Narrow it with filters or columns=,"
        f" or split it further, as with part=1&parts={parts * 4}.",
    )
    text = io.StringIO()

    def while_it_fits(records: Iterable[Record]) -> Iterator[Record]:
        for count, record in enumerate(records, 1):
            if count > MOST_ROWS or text.tell() > most_bytes:
                raise too_large
            yield record

    write_csv(text, columns, while_it_fits(rows.part(part, parts)))
    content = text.getvalue().encode(errors="replace")
    if len(content) > most_bytes:
        raise too_large
    return content


def _chosen_columns(asked: str | None, columns: tuple[str, ...]) -> list[str]:
    if asked is None:
        return list(columns)
    chosen = list(dict.fromkeys(name.strip() for name in asked.split(",")))
    for name in chosen:
        if name not in columns:
            raise ApiError("bad_request", f'There is no column "{name[:40]}". These are known: {", ".join(columns)}.')
    return chosen

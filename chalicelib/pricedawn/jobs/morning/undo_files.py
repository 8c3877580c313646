"""Keep an undo file that a second report of the day would replace."""

import csv
import io
from collections.abc import Mapping
from datetime import date
from itertools import count

from pricedawn.jobs.context import Context
from pricedawn.report.price_files import NAMES
from pricedawn.store.file_names import report_file


def keep_undo_files(context: Context, day: date, new_contents: Mapping[str, bytes]) -> None:
    """Copy each of the day's undo files that has a row which the new one lacks. `new_contents` is by file name.

    Its prices may have been imported, though our catalogue does not show it yet. Then it is the only way back.
    """
    for name in (NAMES["undo"], NAMES["undo_sale"]):
        earlier = context.files.read(report_file(day, name))
        if earlier and not _rows(earlier) <= _rows(new_contents.get(name, b"")):
            context.files.write(_free_name(context, day, name), earlier)


def _rows(content: bytes) -> set[frozenset[tuple[str, str]]]:
    records = csv.DictReader(io.StringIO(content.decode(errors="replace"), newline=""))
    return {frozenset((str(header), str(cell)) for header, cell in record.items()) for record in records}


def _free_name(context: Context, day: date, name: str) -> str:
    """Give a name with the time in it, which no file has yet."""
    stamp = context.clock.now().astimezone(context.settings.calendar.zone).strftime("%H%M%S")
    endings = (f"-{number}" if number > 1 else "" for number in count(1))
    names = (report_file(day, name.replace(".", f"-before-{stamp}{ending}.")) for ending in endings)
    return next(name for name in names if context.files.size(name) is None)

"""Results go to standard output; progress, warnings and errors go to standard error."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from rich.console import Console
from rich.table import Table
from rich.text import Text

# Shops' and users' text is never markup, and never an escape sequence for the terminal.
results = Console(markup=False, highlight=False, emoji=False)
notices = Console(stderr=True, markup=False, highlight=False, emoji=False)
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def plain(value: object) -> str:
    """Give the value as text that can't steer a terminal. None gives nothing."""
    if value is None:
        return ""
    return _CONTROL_CHARACTERS.sub(" ", str(value))


def say(message: str) -> None:
    results.print(plain(message), soft_wrap=True)


def warn(message: str) -> None:
    notices.print(Text.assemble(("Warning: ", "yellow"), plain(message)), soft_wrap=True)


def fail(message: str) -> None:
    notices.print(Text.assemble(("Error: ", "bold red"), plain(message)), soft_wrap=True)


def print_records(records: Iterable[Mapping[str, object]]) -> None:
    """Print one JSON record a line, in ASCII so that no terminal or pipe can garble it."""
    sys.stdout.writelines(f"{json.dumps(record, default=_as_json)}\n" for record in records)


def _as_json(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    return str(value)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*map(_as_cell, row))
    results.print(table)


def _as_cell(value: object) -> Text:
    if isinstance(value, Text):  # styled by us
        return value
    return Text(plain(value))


class WarningsHandler(logging.Handler):
    """Shows what jobs log as warnings."""

    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())

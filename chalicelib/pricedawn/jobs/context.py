"""What a runtime hands to every job."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from email.message import EmailMessage
from typing import Protocol

from pricedawn.language.errors import UserError
from pricedawn.model.clock import Clock
from pricedawn.settings.parse import SETTINGS_FILE
from pricedawn.settings.root import Settings
from pricedawn.store.protocol import Store


class Files(Protocol):
    """The working folder, or a bucket. Names have forward slashes."""

    def read(self, name: str) -> bytes | None: ...

    def read_range(self, name: str, start: int, length: int) -> bytes | None:
        """Read so many bytes from that place on, or as many as there are. Give None if the file is missing."""

    def write(self, name: str, content: bytes) -> None:
        """Replace the file whole: a reader never sees half of it."""

    def delete(self, name: str) -> None: ...

    def size(self, name: str) -> int | None:
        """Give the file's size in bytes, or None if it is missing."""

    def modified_at(self, name: str) -> datetime | None: ...

    def version(self, name: str) -> str | None:
        """Give a mark that changes when the file does, without reading it. Give None if it is missing."""

    def names(self, folder: str) -> list[str]:
        """List every file under the folder, at any depth, in order."""

    def locate(self, name: str) -> str:
        """Say where a person finds the file."""


class Secrets(Protocol):
    def get(self, name: str) -> str | None: ...


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


@dataclass(frozen=True, kw_only=True)
class Context:
    settings: Settings
    store: Store
    files: Files
    secrets: Secrets
    clock: Clock
    send_mail: Callable[[EmailMessage], None] | None = None  # None when no mail server is set
    kept_day: date | None = None  # see `keeping_today`

    @property
    def today(self) -> date:
        """The day whose report comes next or has just come. It begins when the crawl window opens."""
        return self.kept_day or self.settings.calendar.day_of(self.clock.now())

    def keeping_today(self) -> "Context":
        """Give a context whose day no longer turns, so that a long run reports on the night that it crawled."""
        return replace(self, kept_day=self.today)


def read_settings_file(folder: Files) -> bytes:
    """Read a working folder's settings file. Raises UserError if it has none."""
    content = folder.read(SETTINGS_FILE)
    if content is None:
        place = folder.locate(SETTINGS_FILE)
        raise UserError(f"{place}: no such file. Run `pricedawn init`, or name the folder with -C.")
    return content

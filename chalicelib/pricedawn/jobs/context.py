"""What a runtime hands to every job."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from email.message import EmailMessage
from typing import Protocol

from pricedawn.model.clock import Clock
from pricedawn.settings.root import Settings
from pricedawn.store.protocol import Store


class Files(Protocol):
    """The working folder, or a bucket. Names have forward slashes."""

    def read(self, name: str) -> bytes | None: ...

    def write(self, name: str, content: bytes) -> None:
        """Replace the file whole: a reader never sees half of it."""

    def delete(self, name: str) -> None: ...

    def modified_at(self, name: str) -> datetime | None: ...

    def names(self, folder: str) -> list[str]:
        """Every file under the folder, at any depth, in order."""

    def locate(self, name: str) -> str:
        """Where a person finds the file."""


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
    send_mail: Callable[[EmailMessage], None] | None = None  # None when the runtime has no way to

    @property
    def today(self) -> date:
        return self.settings.calendar.day_of(self.clock.now())

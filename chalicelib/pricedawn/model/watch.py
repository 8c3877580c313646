"""What is stored of watchlists."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class SavedWatchlist:
    key: str
    name: str
    settings: str  # the keys of a [watch.NAME], as JSON
    saved_at: datetime
    editor: str | None = None

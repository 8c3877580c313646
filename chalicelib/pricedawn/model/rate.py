"""Exchange rates."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal


@dataclass(frozen=True, slots=True, kw_only=True)
class Rate:
    currency: str
    value: Decimal  # our currency for one of theirs
    source: Literal["settings", "frankfurter"]
    day: date | None = None  # when the service published it; a rate in the settings has no date

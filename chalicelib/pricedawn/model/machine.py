"""How the local runtime is coping with its machine."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Shortage(StrEnum):
    LOAD = "load"
    MEMORY = "memory"
    DISK = "disk"


@dataclass(frozen=True, slots=True, kw_only=True)
class CrewRecord:
    """The latest run's workers."""

    run: str  # the name of its lock file
    started_at: datetime
    workers: int
    host_limit: int
    shortage: Shortage | None = None  # at the last check
    shed_for: tuple[Shortage, ...] = ()  # at any time in the run
    restarts: int = 0  # workers that died and were replaced

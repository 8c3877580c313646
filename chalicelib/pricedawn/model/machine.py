"""How the local runtime is coping with its machine."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Shortage(StrEnum):
    LOAD = "load"
    MEMORY = "memory"
    DISK = "disk"

    @property
    def story(self) -> str:
        return {
            Shortage.LOAD: "The machine was overloaded, so the crawl took fewer hosts at a time.",
            Shortage.MEMORY: "Memory ran short, so the crawl took fewer hosts at a time.",
            Shortage.DISK: "The disk was nearly full, so the crawl stopped. Free some room and run it again.",
        }[self]


@dataclass(frozen=True, slots=True, kw_only=True)
class CrewRecord:
    """The latest run's workers."""

    run: str
    started_at: datetime
    workers: int
    host_limit: int
    shortage: Shortage | None = None  # now
    shed_for: tuple[Shortage, ...] = ()  # at any time in the run
    restarts: int = 0

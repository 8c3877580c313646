"""How much the machine can take."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import psutil

from pricedawn.model.machine import Shortage

MAX_HOSTS = 200
MAX_WORKERS = 4  # more would only queue for the store's one writer
MIN_FREE_DISK = 100 * 2**20
MIN_FREE_MEMORY = 200 * 2**20
MAX_LOAD_A_CORE = 4
_FLOORS = {Shortage.LOAD: 25, Shortage.MEMORY: 5}


@dataclass(frozen=True, kw_only=True)
class Readings:
    load_a_core: float
    free_memory: int
    free_disk: int

    @property
    def shortage(self) -> Shortage | None:
        if self.free_disk < MIN_FREE_DISK:
            return Shortage.DISK
        if self.free_memory < MIN_FREE_MEMORY:
            return Shortage.MEMORY
        return Shortage.LOAD if self.load_a_core > MAX_LOAD_A_CORE else None


def cores() -> int:
    return psutil.cpu_count() or 1


def read_machine(folder: Path) -> Readings:
    return Readings(
        load_a_core=psutil.getloadavg()[0] / cores(),
        free_memory=psutil.virtual_memory().available,
        free_disk=shutil.disk_usage(folder).free,
    )


def next_host_limit(limit: int, in_flight: int, shortage: Shortage | None) -> int:
    """Shed by halves and recover by steps, so that the crawl does not swing."""
    if shortage is Shortage.DISK:
        return 0  # what is left is for the last save, and for the report
    if shortage:
        return max(min(limit, in_flight) // 2, _FLOORS[shortage])
    return min(limit + 25, MAX_HOSTS)

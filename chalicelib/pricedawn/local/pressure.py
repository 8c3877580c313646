"""How much crawling the machine can take."""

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
_FEWEST_HOSTS = {Shortage.LOAD: 25, Shortage.MEMORY: 5}
_HOSTS_REGAINED_A_STEP = 25

# Only an operator sees these, in a run's log and in `status`.
SHORTAGE_WARNINGS = {
    Shortage.LOAD: "The machine was overloaded, so the crawl took fewer hosts at a time.",
    Shortage.MEMORY: "Memory ran short, so the crawl took fewer hosts at a time.",
    Shortage.DISK: "The disk was nearly full, so the crawl stopped. Free some room and run it again.",
}


@dataclass(frozen=True, kw_only=True)
class Readings:
    load_a_core: float
    free_memory: int
    free_disk: int

    @property
    def shortage(self) -> Shortage | None:
        """The gravest shortage, if there is any."""
        if self.free_disk < MIN_FREE_DISK:
            return Shortage.DISK
        if self.free_memory < MIN_FREE_MEMORY:
            return Shortage.MEMORY
        if self.load_a_core > MAX_LOAD_A_CORE:
            return Shortage.LOAD
        return None


def cores() -> int:
    return psutil.cpu_count() or 1


def read_machine(folder: Path) -> Readings:
    """Measure the load, the free memory, and the free room on the folder's disk."""
    return Readings(
        load_a_core=psutil.getloadavg()[0] / cores(),
        free_memory=psutil.virtual_memory().available,
        free_disk=shutil.disk_usage(folder).free,
    )


def next_host_limit(limit: int, in_flight: int, shortage: Shortage | None) -> int:
    """Give the most hosts to crawl at once. It falls by halves and recovers by steps, so that it does not swing."""
    if shortage is Shortage.DISK:
        return 0  # what is left is for the last save, and for the report
    if shortage:
        return max(min(limit, in_flight) // 2, _FEWEST_HOSTS[shortage])
    return min(limit + _HOSTS_REGAINED_A_STEP, MAX_HOSTS)

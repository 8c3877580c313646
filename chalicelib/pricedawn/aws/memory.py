"""How near a function is to the memory at which Lambda kills it."""

import mmap
from pathlib import Path

_SHORT, _NEARLY_GONE, _GROWTH = 0.75, 0.9, 0.03


def resident_bytes() -> int:
    try:
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE
    except OSError:  # not Linux, so not Lambda
        return 0


class MemoryGauge:
    """Python keeps what an earlier invocation freed and uses it again, so only growth counts."""

    def __init__(self, limit_mib: int) -> None:
        self._limit = limit_mib * 1024 * 1024
        self._at_start = self._share()

    def is_short(self) -> bool:
        return self._share() > max(_SHORT, self._at_start + _GROWTH)

    def is_nearly_gone(self) -> bool:
        return self._share() > max(_NEARLY_GONE, self._at_start + _GROWTH)

    def _share(self) -> float:
        return resident_bytes() / self._limit

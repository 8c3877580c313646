"""How near a function is to the memory at which Lambda kills it."""

import mmap
from pathlib import Path

# Shares of the function's limit.
_SHORT = 0.75
_NEARLY_GONE = 0.9
_LEAST_GROWTH = 0.03


def resident_bytes() -> int:
    """Give the memory that this process holds."""
    try:
        resident_pages = Path("/proc/self/statm").read_text().split()[1]
    except OSError:  # not Linux, so not Lambda
        return 0
    return int(resident_pages) * mmap.PAGESIZE


class MemoryGauge:
    """Tells when memory runs short. It must have grown too, since Python reuses what an earlier invocation freed."""

    def __init__(self, limit_mib: int) -> None:
        self._limit = limit_mib * 1024 * 1024
        self._share_at_start = self._share_in_use()

    def is_short(self) -> bool:
        return self._share_in_use() > max(_SHORT, self._share_at_start + _LEAST_GROWTH)

    def is_nearly_gone(self) -> bool:
        return self._share_in_use() > max(_NEARLY_GONE, self._share_at_start + _LEAST_GROWTH)

    def _share_in_use(self) -> float:
        return resident_bytes() / self._limit

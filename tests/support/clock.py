import threading
from datetime import UTC, datetime, timedelta

START = datetime(2030, 3, 4, 1, 0, tzinfo=UTC)


class FakeClock:
    """Time passes only when someone sleeps or a test says so."""

    def __init__(self, start=START):
        self._now = start
        self._lock = threading.Lock()

    def now(self):
        return self._now

    def sleep(self, seconds):
        self.advance(seconds=seconds)

    def advance(self, **span):
        with self._lock:
            self._now += timedelta(**span)

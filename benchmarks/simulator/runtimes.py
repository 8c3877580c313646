"""Run one night and its morning, on a laptop's jobs or through the real handlers of AWS."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from datetime import UTC, datetime, time, timedelta
from io import StringIO
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.simulator.world import FIRST_DAY
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.dispatch import Round, Shard, pending_hosts
from pricedawn.jobs.crawl.shard import crawl_shard
from pricedawn.jobs.crawl.worker import Worker
from pricedawn.local.run import run_night
from pricedawn.local.workspace import open_workspace
from pricedawn.model.host import Lease

_WINDOW = timedelta(hours=7)
_REPORT_AFTER = timedelta(hours=7, minutes=30)
_SHARD = timedelta(minutes=10)


class SimulatedClock:
    def __init__(self) -> None:
        self.instant = datetime.combine(FIRST_DAY, time(), UTC)

    def now(self) -> datetime:
        return self.instant

    def sleep(self, seconds: float) -> None:
        self.instant += timedelta(seconds=seconds)


class Laptop:
    def __init__(self, context: Context, clock: SimulatedClock) -> None:
        self.context = context
        self._clock = clock

    def run(self, opens: datetime) -> None:
        self._clock.instant = opens
        run_night(self.context, crawl=lambda: self._crawl(opens))

    def _crawl(self, opens: datetime) -> None:
        """Crawl one host at a time, each from the opening: side by side in simulated time, and repeatably."""
        context = self.context
        context.store.expire(opens)
        round_ = Round(context.today, opens)
        for host in [pending.host for pending in pending_hosts(context, round_)]:
            self._clock.instant = opens
            while True:
                turn = next((each for each in pending_hosts(context, round_) if each.host == host), None)
                if turn is None or turn.ready_at >= opens + _WINDOW:
                    break
                self._clock.instant = turn.ready_at
                deadline = min(turn.ready_at + _SHARD, opens + _WINDOW)
                worker = Worker(lease=Lease("simulator", deadline + _SHARD), deadline=deadline, poll_seconds=60)
                crawl_shard(context, Shard(round_, (host,)), worker)
        self._clock.instant = opens + _REPORT_AFTER


class Cloud:
    """The functions of the stack, on moto and a table in memory. A call that a role forbids fails the run."""

    def __init__(self, stage: Any, clock: SimulatedClock) -> None:
        self._stage = stage
        self._clock = clock

    @property
    def context(self) -> Context:
        return self._stage.context

    def run(self, opens: datetime) -> None:
        """Let the dispatcher work at the opening, again when a paused host may go on, and at the report's hour."""
        for after in (timedelta(), timedelta(hours=3), _REPORT_AFTER):
            self._clock.instant = opens + after
            with redirect_stdout(StringIO()):  # where the handlers print their metrics
                self._stage.settle()
        self._stage.calls.clear()
        self._stage.mail.clear()


@contextmanager
def on_a_laptop(folder: Path, files: dict[str, str], clock: SimulatedClock) -> Iterator[Laptop]:
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    context = open_workspace(folder, clock)
    with closing(context.store):
        yield Laptop(context, clock)


@contextmanager
def on_aws(files: dict[str, str], clock: SimulatedClock) -> Iterator[Cloud]:
    from tests.support.cloud.memory_table import MemoryTable
    from tests.support.cloud.stage import open_stage

    with patch("pricedawn.aws.fetcher.TICK_SECONDS", 0.02), open_stage(clock) as stage:
        stage.table = MemoryTable()
        for name, text in files.items():
            stage.bucket.write(name, text.encode())
        yield Cloud(stage, clock)

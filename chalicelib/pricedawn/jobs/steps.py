"""What a step of the pipeline is, and what a runtime hands to it. `pipeline.py` lists the steps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum, auto
from typing import TYPE_CHECKING

from pricedawn.jobs.context import Context
from pricedawn.jobs.sites import Site
from pricedawn.language.problem import StoredProblem
from pricedawn.model.job import JobName, JobOutcome
from pricedawn.model.product import Catalog

if TYPE_CHECKING:
    from pricedawn.jobs.morning.report import ReportSummary
    from pricedawn.jobs.watch.alert_delivery import AlertRun


class TimeOfDay(Enum):
    """`pricedawn run` does the steps of the first three."""

    EVENING = auto()  # checks that should fail before hours of crawling
    NIGHT = auto()  # `pricedawn crawl`
    MORNING = auto()  # `pricedawn report`
    DAY = auto()  # `pricedawn watch`


@dataclass(frozen=True, kw_only=True)
class DayProgress:
    """How far the day has come. From it, each step says which jobs it has and what they depend on."""

    context: Context
    day: date
    sites: Sequence[Site]
    outcomes: Mapping[JobName, JobOutcome]  # of each job's last run
    settings_stamp: str = ""  # changes when the settings do
    crawl_is_open: bool = False
    is_last_call: bool = True  # the report is so near that it can wait for no crawl
    fleet_is_stopped: bool = False
    is_by_command: bool = False  # each step runs once, in order, so none can be left for a later minute

    def outcome_of(self, name: JobName) -> JobOutcome:
        return self.outcomes.get(name, JobOutcome(finished=False))


@dataclass(frozen=True, kw_only=True)
class Job:
    """All that one run of a step works with."""

    context: Context
    catalog: Callable[[], Catalog]  # gives today's
    deadline: datetime | None = None
    crawl: Callable[[], None] = lambda: None  # each runtime spreads the shards over its own workers
    resend: bool = False
    check_all: bool = False  # every watchlist that has `every_hours`, due or not
    notices: Callable[[], Sequence[StoredProblem]] = tuple  # what the report must say about the runtime itself
    on_report: "Callable[[ReportSummary], None]" = lambda _: None
    on_alerts: "Callable[[AlertRun], None]" = lambda _: None


@dataclass(frozen=True)
class PlannedJob:
    """One of a step's jobs. A runtime that is always on runs it once for each stamp, and a command runs it once."""

    stamp: str | None  # a digest of its inputs; None while they are not ready, which holds the later steps back


@dataclass(frozen=True, kw_only=True)
class PipelineStep:
    name: str  # stored, in the names of its jobs
    when: TimeOfDay
    plan: Callable[[DayProgress], list[PlannedJob]]  # none, when the step has nothing to do
    run: Callable[[Job], JobOutcome]
    waits: bool = True  # False if it may run beside the step before it
    is_essential: bool = False  # a command ends at its failure; after any other step's it warns and goes on

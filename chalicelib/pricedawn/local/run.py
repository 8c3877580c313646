"""Run the pipeline's steps one after another, in this process. Nothing here prints."""

import logging
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from pricedawn.jobs import pipeline
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.sites import load_sites
from pricedawn.jobs.steps import DayProgress, Job, PipelineStep, TimeOfDay
from pricedawn.language.errors import UserError
from pricedawn.language.problem import StoredProblem
from pricedawn.local.disk import disk_notices
from pricedawn.model.job import JobName, JobOutcome
from pricedawn.model.product import Catalog
from pricedawn.store.protocol import StoreUnavailable

if TYPE_CHECKING:  # a crawl alone has no use for the report's libraries
    from pricedawn.jobs.morning.report import ReportSummary

log = logging.getLogger(__name__)


def run_night(
    context: Context, *, skip_rerank: bool = False, crawl: Callable[[], None] | None = None
) -> "ReportSummary":
    """Do all that `pricedawn run` does: check the catalogue, crawl, match, write the report and mail it.

    The crawl runs on threads of this process, unless `crawl` is given to do it another way. The whole run
    belongs to the day on which it began.
    """
    context = context.keeping_today()
    run_steps(_steps_of(TimeOfDay.EVENING), Job(context=context, catalog=lambda: load_catalog(context)))
    run_crawl(context, crawl)
    return run_morning(context, skip_rerank=skip_rerank)


def run_crawl(context: Context, crawl: Callable[[], None] | None = None) -> None:
    """Do all that `pricedawn crawl` does: read the price lists, and crawl."""
    from pricedawn.local.night import LocalNight  # a report alone has no use for the crawl's libraries

    context = context.keeping_today()

    def crawl_on_threads() -> None:
        LocalNight(context).run()

    job = Job(context=context, catalog=cache(lambda: load_catalog(context)), crawl=crawl or crawl_on_threads)
    run_steps(_steps_of(TimeOfDay.NIGHT), job)


def run_morning(
    context: Context,
    catalog: Catalog | None = None,
    *,
    skip_rerank: bool = False,
    resend: bool = False,
    notices: Sequence[StoredProblem] = (),
) -> "ReportSummary":
    """Do all that `pricedawn report` does: match, write the report and mail it."""
    context = context.keeping_today()
    todays_catalog = catalog or load_catalog(context)
    steps = _steps_of(TimeOfDay.MORNING)
    if skip_rerank:
        steps = [step for step in steps if step.name != pipeline.RERANK]
    summaries: list[ReportSummary] = []
    job = Job(
        context=context,
        catalog=lambda: todays_catalog,
        resend=resend,
        notices=lambda: (*disk_notices(context), *notices),
        on_report=summaries.append,
    )
    _send_alerts(context)  # so that the report names only what still fails
    try:
        run_steps(steps, job)
    finally:
        _send_alerts(context)
    return summaries[0]


def _send_alerts(context: Context) -> None:
    from pricedawn.jobs.watch.alert_delivery import deliver_alerts

    for problem in deliver_alerts(context).problems:
        log.warning("%s", problem)


def _steps_of(when: TimeOfDay) -> list[PipelineStep]:
    return [step for step in pipeline.STEPS if step.when is when]


def run_steps(steps: Sequence[PipelineStep], job: Job) -> None:
    """Run every job of each step once, whatever its stamp: a person or cron has asked for it."""
    context = job.context
    outcomes: dict[JobName, JobOutcome] = {}
    for step in steps:
        sites = load_sites(context)
        progress = DayProgress(context=context, day=context.today, sites=sites, outcomes=outcomes, is_by_command=True)
        for _ in step.plan(progress):
            outcome = _run_job(step, job)
            if outcome.is_fatal and outcome.problem:
                raise UserError(outcome.problem)
            outcomes[JobName(step.name)] = outcome


def _run_job(step: PipelineStep, job: Job) -> JobOutcome:
    try:
        return step.run(job)
    except Exception as error:
        if step.is_essential or isinstance(error, StoreUnavailable):
            raise
        log.warning("The job %s failed, and the others go on: %r", step.name, error)
        return JobOutcome(finished=False, problem=repr(error))

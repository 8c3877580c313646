"""The steps of a night, a morning and a daytime check, which both runtimes run.

To add a step, add an entry to `STEPS` or `DAYTIME_STEPS`.

The report must stay the last step: on AWS it goes by the clock, after all the others, wherever it stands in the list.

A step imports its work only when it runs, since the dispatcher on AWS loads this list and must start quickly.
"""

import hashlib
from collections.abc import Iterable
from datetime import date, datetime, timedelta

import msgspec

from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.dispatch import Round
from pricedawn.jobs.crawl.refusals import next_visit
from pricedawn.jobs.sites import Site
from pricedawn.jobs.steps import DayProgress, Job, PipelineStep, PlannedJob, TimeOfDay
from pricedawn.jobs.watch.due import checks_to_end, due_watchlists, next_checks, timed_watchlists
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.address import digest
from pricedawn.model.file_address import FileAddress
from pricedawn.model.job import JobName, JobOutcome
from pricedawn.model.mail import Delivery
from pricedawn.model.site import Phase
from pricedawn.store import file_names
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HISTORY_UPGRADE

CATALOG = "catalog"
CRAWL = "crawl"
DAYTIME_READS = "daytime-reads"
MATCH = "match"
RERANK = "rerank"
REPORT = "morning"  # stored tickets, and the queue on AWS, know the report by this name

_RETRY_FAILED_SITE_AFTER = timedelta(hours=1)
_UPGRADE_AT_A_TIME = timedelta(minutes=2)


# The catalogue and the price lists


def _plan_catalog(progress: DayProgress) -> list[PlannedJob]:
    """Read it when its files change. A URL gives no sign of that, so read it each day and at the last call."""
    context = progress.context
    settings = context.settings
    files = (settings.shop.catalog, settings.catalog.costs, settings.catalog.sales, file_names.CATALOG_UPLOAD)
    inputs: list[object] = [
        progress.settings_stamp,
        progress.day,
        progress.is_last_call,
        *_change_times(context, files),
    ]
    for site in progress.sites:
        if site.settings.role == "own" and site.record.night:
            inputs.append(site.record.night.ended_at)
    if progress.outcome_of(JobName(CATALOG)).problem:
        inputs.append(context.clock.now().hour)  # so that it is tried again every hour
    return [PlannedJob(digest(*inputs))]


def _read_catalog(job: Job) -> JobOutcome:
    """Load the catalogue. The result is a digest of its products, so a change has the market matched again."""
    from pricedawn.jobs.catalog.loading import load_catalog

    try:
        catalog = load_catalog(job.context)
    except StoreUnavailable:
        raise
    except UserError as error:
        if FileAddress.of(job.context.settings.shop.catalog).is_own_shop:
            return JobOutcome()  # the crawl has yet to read it
        return JobOutcome(problem=error.problem, is_fatal=True)
    products = msgspec.msgpack.encode(catalog.products, enc_hook=str)
    return JobOutcome(result=hashlib.sha256(products).hexdigest()[:16], problem=catalog.fallback)


def _plan_price_lists(progress: DayProgress) -> list[PlannedJob]:
    """Read them as the day begins, and again when one of the files changes or an editor chooses another."""
    if not _price_list_addresses(progress):
        return []
    return [PlannedJob(_price_lists_stamp(progress))]


def _read_price_lists(job: Job) -> JobOutcome:
    from pricedawn.jobs.offers.price_lists import read_price_lists

    return JobOutcome(finished=read_price_lists(job.context, job.deadline))


def _price_list_addresses(progress: DayProgress) -> list[str]:
    return [site.settings.price_list for site in progress.sites if site.settings.price_list and not site.record.paused]


def _price_lists_stamp(progress: DayProgress) -> str:
    addresses = _price_list_addresses(progress)
    entries = {site.record.list_owner or site.key for site in progress.sites if site.settings.price_list}
    files = [*dict.fromkeys(addresses), *map(file_names.price_list_choice, sorted(entries))]
    return digest(progress.settings_stamp, progress.day, *addresses, *_change_times(progress.context, files))


def _change_times(context: Context, addresses: Iterable[str | None]) -> list[datetime | None]:
    """Give the time of the last change to each address that is a file in the folder or the bucket."""
    return [context.files.modified_at(address) for address in addresses if address and FileAddress.of(address).is_file]


# The crawl


def crawl_round(day: date, *, began_at: datetime, now: datetime) -> Round:
    """Say which of the sites that failed today are tried again now.

    Those that failed before this crawl began are tried at once, and the others an hour after each failure. No crawl
    stays open only to wait for that hour.
    """
    return Round(day, retry_before=max(began_at, now - _RETRY_FAILED_SITE_AFTER))


def _crawl(job: Job) -> JobOutcome:
    job.crawl()
    return JobOutcome()


# Matching. The later steps know of it only through `_market_stamp`.


def _plan_matching(progress: DayProgress) -> list[PlannedJob]:
    return [PlannedJob(_market_stamp(progress))]


def _match(job: Job) -> JobOutcome:
    """Match the whole market. The price lists are read first, since `pricedawn report` has no step for them."""
    from pricedawn.jobs.matching.whole_market import match_whole_market
    from pricedawn.jobs.offers.price_lists import read_price_lists

    if not read_price_lists(job.context, job.deadline):
        return JobOutcome(finished=False)
    outcome = match_whole_market(job.context, job.catalog().products, job.deadline)
    if outcome.finished and outcome.failed_sites:
        return JobOutcome(problem=Problem.of("matching.sites_failed", sites=", ".join(outcome.failed_sites)))
    return JobOutcome(finished=outcome.finished)


def _site_stamp(progress: DayProgress, site: Site) -> str | None:
    """Digest how far a site has been read. None while its night goes on, but only until the last call."""
    night = site.record.night
    if night and night.day != progress.day:
        night = None
    night_is_over = night is not None and night.phase is Phase.OVER
    if night_is_over or not progress.crawl_is_open or _is_left_alone(site, progress.day):
        return digest(site.key, night and night.read, night and night.offers)
    if progress.is_last_call:
        return digest(site.key, "still being read")
    return None


def _is_left_alone(site: Site, day: date) -> bool:
    """Tell whether the site gets no visit that day, by its schedule or because it has refused us."""
    visit_on = next_visit(site.record)
    return bool(site.rests_until(day) or (visit_on and day < visit_on))


def _market_stamp(progress: DayProgress, *more_inputs: object) -> str | None:
    """Digest the catalogue and every site's offers. None until all of them are ready to be matched."""
    products = progress.outcome_of(JobName(CATALOG)).result
    site_stamps = [_site_stamp(progress, site) for site in progress.sites if site.settings.role != "own"]
    if not products or None in site_stamps:
        return None
    return digest(
        progress.settings_stamp, progress.day, products, _price_lists_stamp(progress), *site_stamps, *more_inputs
    )


# After matching


def _plan_reranking(progress: DayProgress) -> list[PlannedJob]:
    if not progress.context.settings.matching.reranker:
        return []
    return [PlannedJob(_market_stamp(progress))]


def _rerank(job: Job) -> JobOutcome:
    from pricedawn.jobs.matching.rerank import rerank

    rerank(job.context, job.catalog().products, job.deadline)
    return JobOutcome()


def _plan_demand(progress: DayProgress) -> list[PlannedJob]:
    return [PlannedJob(_market_stamp(progress, progress.is_last_call))]


def _fetch_demand(job: Job) -> JobOutcome:
    """Fetch MercadoLibre's trends, so that the report finds them stored. A failure is stored too, for it to name."""
    from pricedawn.jobs.buying.mercadolibre_trends import fetch_trends

    app = job.context.settings.demand.mercadolibre
    if app:
        fetch_trends(job.context, app, fresh=False)
    return JobOutcome()


def _plan_history_upgrade(progress: DayProgress) -> list[PlannedJob]:
    if not progress.context.store.get(HISTORY_UPGRADE, CONTROL, "upgrade"):
        return []
    return _once_a_day(progress)


def _upgrade_history(job: Job) -> JobOutcome:
    """Work for a short while, so that no other job waits long. With no deadline, the rest is left for the next run."""
    from pricedawn.jobs.admin.upgrade_history import upgrade_history

    stop_at = job.context.clock.now() + _UPGRADE_AT_A_TIME
    is_done = upgrade_history(job.context, min(stop_at, job.deadline or stop_at))
    return JobOutcome(finished=is_done or job.deadline is None)


def _report(job: Job) -> JobOutcome:
    """Write the report and mail it. It is not finished while another run is sending one of the emails."""
    from pricedawn.jobs.access.links import report_links
    from pricedawn.jobs.morning.report import make_report

    context = job.context
    summary = make_report(context, job.catalog(), resend=job.resend, notices=job.notices(), links=report_links(context))
    job.on_report(summary)
    return JobOutcome(finished=Delivery.BEING_SENT not in summary.deliveries)


# The daytime checks of watchlists


def _plan_checks(progress: DayProgress) -> list[PlannedJob]:
    if progress.is_by_command:
        return _once_a_day(progress)
    if progress.fleet_is_stopped:
        return []
    now = progress.context.clock.now()
    due = [(watchlist.key, due_at) for watchlist, due_at in next_checks(progress.context) if due_at <= now]
    if not due:
        return []
    return [PlannedJob(digest(now.hour, *due))]  # with the hour, a job that could do nothing is tried again


def _begin_checks(job: Job) -> JobOutcome:
    from pricedawn.jobs.watch.checks import begin_checks

    context = job.context
    watchlists = timed_watchlists(context) if job.check_all else due_watchlists(context)
    if not watchlists:
        return JobOutcome()
    try:
        catalog = job.catalog()
    except StoreUnavailable:
        raise
    except UserError as error:
        return JobOutcome(problem=error.problem, is_fatal=True)
    begin_checks(context, catalog, watchlists, with_fresh_pages=job.check_all)
    return JobOutcome()


def _plan_ends_of_checks(progress: DayProgress) -> list[PlannedJob]:
    checks = checks_to_end(progress.context, is_reading_over=progress.is_by_command)
    if not checks:
        return []
    return [PlannedJob(digest(*((check.watchlist, check.began_at) for check in checks)))]


def _end_checks(job: Job) -> JobOutcome:
    from pricedawn.jobs.watch.checks import end_checks

    checks = checks_to_end(job.context, is_reading_over=job.deadline is None)  # a command has no deadline
    if checks:
        job.on_alerts(end_checks(job.context, job.catalog(), checks, deadline=job.deadline))
    return JobOutcome()


def _once_a_day(progress: DayProgress) -> list[PlannedJob]:
    return [PlannedJob(str(progress.day))]


STEPS = (
    PipelineStep(name=CATALOG, when=TimeOfDay.EVENING, plan=_plan_catalog, run=_read_catalog, is_essential=True),
    PipelineStep(name="price-lists", when=TimeOfDay.NIGHT, plan=_plan_price_lists, run=_read_price_lists, waits=False),
    PipelineStep(name=CRAWL, when=TimeOfDay.NIGHT, plan=_once_a_day, run=_crawl, waits=False, is_essential=True),
    PipelineStep(name=MATCH, when=TimeOfDay.MORNING, plan=_plan_matching, run=_match),
    PipelineStep(name="demand", when=TimeOfDay.MORNING, plan=_plan_demand, run=_fetch_demand),
    PipelineStep(name=RERANK, when=TimeOfDay.MORNING, plan=_plan_reranking, run=_rerank, waits=False),
    PipelineStep(name="upgrade", when=TimeOfDay.MORNING, plan=_plan_history_upgrade, run=_upgrade_history, waits=False),
    PipelineStep(name=REPORT, when=TimeOfDay.MORNING, plan=_once_a_day, run=_report, is_essential=True),
)

DAYTIME_STEPS = (
    PipelineStep(name="begin-checks", when=TimeOfDay.DAY, plan=_plan_checks, run=_begin_checks, is_essential=True),
    PipelineStep(name=DAYTIME_READS, when=TimeOfDay.DAY, plan=_once_a_day, run=_crawl, is_essential=True),
    PipelineStep(name="end-checks", when=TimeOfDay.DAY, plan=_plan_ends_of_checks, run=_end_checks, is_essential=True),
)
"""They come round several times a day, and on AWS they wait for no step of the night."""


def all_steps() -> tuple[PipelineStep, ...]:
    return (*STEPS, *DAYTIME_STEPS)


def step_named(name: str) -> PipelineStep:
    return {step.name: step for step in all_steps()}[name]

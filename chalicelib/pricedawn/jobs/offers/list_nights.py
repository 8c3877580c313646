"""Note in a site's record how the reading of its price list went."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.coverage import last_coverage
from pricedawn.jobs.offers.health import hold_on
from pricedawn.jobs.sites import Site, change_site
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.product import CatalogProblem
from pricedawn.model.site import Night, Phase, SiteRecord
from pricedawn.model.status import SiteState

_MAX_WARNINGS = 10
log = logging.getLogger(__name__)


def night_of_version(context: Context, site: Site, version: str) -> Night | None:
    """Give today's night, if it is that of this version of the list."""
    night = site.record.night
    if night and (night.day, night.settings_digest) == (context.today, version):
        return night
    return None


def begin_night(context: Context, site: Site, night: Night) -> None:
    """Put a new night in the place of the site's last one, whose hold goes on."""

    def begin(record: SiteRecord) -> SiteRecord:
        if record.night and record.night.day < night.day:
            record = replace(record, earlier_coverage=last_coverage(record))
        return replace(record, night=night, earlier_hold=hold_on(record, night.day))

    change_site(context.store, site, begin)


def record_success(context: Context, site: Site, night: Night, problems: Sequence[CatalogProblem]) -> None:
    """End the night. Its status names the first of the list's problems."""
    now = context.clock.now()
    ended = replace(night, phase=Phase.OVER, ended_at=now, detail=_summary(problems))
    change_site(context.store, site, lambda record: replace(record, night=ended, last_read_at=now))


def warn_of(problems: Sequence[CatalogProblem]) -> None:
    for problem in problems[:_MAX_WARNINGS]:
        log.warning("%s", problem)


def record_failure(context: Context, site: Site, problem: StoredProblem) -> None:
    """Name the cause in the site's status, and warn of it once a day."""
    last = site.record.night
    if not last or (last.day, last.detail) != (context.today, problem):
        log.warning("%s: %s", site.name, problem)
    night = Night(
        day=context.today,
        settings_digest="",
        phase=Phase.OVER,
        stop=SiteState.UNREACHABLE,
        detail=problem,
        ended_at=context.clock.now(),
    )
    begin_night(context, site, night)


def _summary(problems: Sequence[CatalogProblem]) -> Problem | None:
    """Give the list's first problem, and how many more it has."""
    if not problems:
        return None
    first, *others = problems
    if not others:
        return first.problem
    return Problem.of("price_list.and_more", first=first.problem, count=len(others))

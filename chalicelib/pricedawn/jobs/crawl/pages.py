"""Work through a site's plan, saving as we go, and tell a page that fails from a site that does."""

from dataclasses import dataclass

from pricedawn.discover.due import after_failure, excused
from pricedawn.discover.shapes import Shapes
from pricedawn.fetch.errors import FetchFailed, SiteStopped
from pricedawn.fetch.manners import DENIALS
from pricedawn.jobs.crawl.page_reader import OFF_SITE, Attempt, PageReader
from pricedawn.jobs.crawl.plan_store import defer_shape, planned_pages
from pricedawn.jobs.crawl.planning import WHOLE_SITE_IN_MEMORY
from pricedawn.jobs.crawl.visit import MAX_UNSAVED_PAGES, Visit
from pricedawn.language.problem import Problem
from pricedawn.model.frozen import replace
from pricedawn.model.page import Page, PlannedPage
from pricedawn.model.status import SiteState
from pricedawn.store.tables.pages import PAGES

MAX_FAILURES_IN_A_ROW = 10
_PAGES_BETWEEN_SAVES = MAX_UNSAVED_PAGES - MAX_FAILURES_IN_A_ROW  # nothing is saved during a streak of failures
_MAX_DEFERRED_SHAPES = 8  # each costs a rewrite of the plan
_FAILURES_ON_A_QUIET_NIGHT = 3  # with no page read at all


@dataclass(frozen=True)
class _UnblamedFailure:
    """A failure that may be the page's or the whole site's. We know which when the streak ends."""

    pages: list[Page]
    error: FetchFailed
    site_state: SiteState  # if it is the site's


class PageRound:
    """Reads the rest of tonight's plan."""

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._streak: list[_UnblamedFailure] = []
        self._shapes = Shapes()
        self._unsaved_pages = 0

    def run(self) -> None:
        """Read the plan to its end. Raise `SiteStopped` if it is the site that fails."""
        try:
            self._read_plan()
        except SiteStopped:
            self._end_streak(site_failed=True)
            raise
        finally:
            self._end_streak(site_failed=False)

    def _read_plan(self) -> None:
        reader = PageReader(self._visit)
        plan = planned_pages(self._visit)
        while planned := next(plan, None):
            attempt = reader.read(planned)
            self._count(attempt)
            self._keep_pages(attempt)
            barren_shape = self._newly_barren_shape(planned, attempt)
            if barren_shape:
                with WHOLE_SITE_IN_MEMORY:
                    defer_shape(self._visit, barren_shape)
                plan = planned_pages(self._visit)
            if len(self._streak) >= MAX_FAILURES_IN_A_ROW:
                raise self._site_failure()
            self._save_if_due()
        if self._all_of_a_short_plan_failed():
            raise self._site_failure()

    def _count(self, attempt: Attempt) -> None:
        """Move the cursor on, and count the page as read or under its failure's cause."""
        night = self._visit.night
        cause = attempt.failure.cause if attempt.failure else attempt.empty_because
        if cause:
            failures = {**night.failures, cause: night.failures.get(cause, 0) + 1}
            self._visit.night = replace(night, cursor=night.cursor + 1, failures=failures)
        else:
            self._visit.night = replace(night, cursor=night.cursor + 1, read=night.read + 1)

    def _keep_pages(self, attempt: Attempt) -> None:
        """Put the attempt's pages in the batch, or in the streak if the failure may be the site's."""
        visit = self._visit
        error = attempt.failure
        if error:
            site_state = _site_state_behind(error)
            failed_so_before = attempt.pages[0].failure == error.cause  # which says nothing new about the site
            if site_state and not failed_so_before:
                self._streak.append(_UnblamedFailure(attempt.pages, error, site_state))
            else:
                self._blame(attempt.pages, error)
        elif attempt.pages:
            self._end_streak(site_failed=False)
            visit.batch.put(PAGES, attempt.pages)
            visit.record = replace(visit.record, last_read_at=visit.context.clock.now())

    def _save_if_due(self) -> None:
        self._unsaved_pages += 1
        if self._streak:
            return
        if self._unsaved_pages >= _PAGES_BETWEEN_SAVES or self._visit.save_is_due:
            self._visit.save()
            self._unsaved_pages = 0

    def _all_of_a_short_plan_failed(self) -> bool:
        """Tell whether no page was read, and enough failed to blame the site though they are under ten."""
        night = self._visit.night
        enough = _FAILURES_ON_A_QUIET_NIGHT
        if night.listed:
            enough = min(enough, night.listed)
        return not night.read and len(self._streak) >= enough

    def _newly_barren_shape(self, planned: PlannedPage, attempt: Attempt) -> str | None:
        """Give the shape of this page's address, if its pages have just turned out to hold no products."""
        if not planned.new or attempt.failure or not attempt.pages:
            return None
        shape = self._shapes.note(planned.url, bool(attempt.pages[-1].offer_ids))
        deferred = self._visit.night.deferred_shapes
        if shape in deferred or len(deferred) >= _MAX_DEFERRED_SHAPES or not self._shapes.is_barren(shape):
            return None
        return shape

    def _end_streak(self, site_failed: bool) -> None:
        """Count the streak's failures against their pages, or excuse them if the site as a whole failed."""
        for failure in self._streak:
            # A page that fails again, on a night when others work, is at fault whatever the site did later.
            fails_by_itself = failure.pages[0].failures and self._visit.night.read
            if site_failed and not fails_by_itself:
                self._visit.batch.put(PAGES, map(excused, failure.pages))
            else:
                self._blame(failure.pages, failure.error)
        self._streak.clear()

    def _blame(self, pages: list[Page], error: FetchFailed) -> None:
        failed = [after_failure(page, error.cause, had_offers=bool(page.offer_ids)) for page in pages]
        self._visit.batch.put(PAGES, failed)

    def _site_failure(self) -> SiteStopped:
        last = self._streak[-1]
        if last.site_state is SiteState.MOVED:
            return SiteStopped(SiteState.MOVED, last.error.problem)  # which is the new address
        url = last.pages[0].url
        problem = Problem.of("crawl.pages_failed", count=len(self._streak), cause=last.error.problem, url=url)
        return SiteStopped(last.site_state, problem)


def _site_state_behind(error: FetchFailed) -> SiteState | None:
    """Give the state of a site where every page fails this way, or None for a failure that is always the page's."""
    if error.is_outage:
        return SiteState.UNREACHABLE
    if error.status in DENIALS:
        return SiteState.BLOCKED
    if error.cause == OFF_SITE:
        return SiteState.MOVED
    return None

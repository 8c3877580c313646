"""Work through a site's plan, saving as we go, and tell a page that fails from a site that does."""

from pricedawn.discover.due import after_failure, excused
from pricedawn.discover.shapes import Shapes
from pricedawn.fetch.errors import FetchFailed, SiteStopped
from pricedawn.jobs.crawl.page_reader import Attempt, PageReader
from pricedawn.jobs.crawl.plan_store import defer_shape, planned_pages
from pricedawn.jobs.crawl.planning import ONE_AT_A_TIME
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.frozen import replace
from pricedawn.model.page import Page, PlannedPage
from pricedawn.model.status import SiteState
from pricedawn.store.tables.pages import PAGES

MAX_FAILURES_IN_A_ROW = 10
MAX_UNSAVED_PAGES = 25
_MAX_DEFERRED_SHAPES = 8  # each costs a rewrite of the plan
_FAILURES_ON_A_QUIET_NIGHT = 3  # with no page read at all
_SITE_WIDE_CAUSES = {
    "timeout": SiteState.UNREACHABLE,
    "network": SiteState.UNREACHABLE,
    "http_5": SiteState.UNREACHABLE,
    "http_401": SiteState.BLOCKED,
    "http_403": SiteState.BLOCKED,
    "off_site": SiteState.MOVED,
}


class PageRound:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        # Failures in a row that may be the site's. Whether they count against their pages is known when the run ends.
        self._streak: list[tuple[list[Page], FetchFailed]] = []
        self._shapes = Shapes()

    def run(self) -> None:
        try:
            self._read_plan()
        except SiteStopped:
            self._end_streak(site_failed=True)
            raise
        finally:
            self._end_streak(site_failed=False)

    def _read_plan(self) -> None:
        visit, reader, unsaved = self._visit, PageReader(self._visit), 0
        plan = planned_pages(visit)
        while planned := next(plan, None):
            attempt = reader.read(planned)
            self._note(attempt)
            if shape := self._newly_barren(planned, attempt):
                with ONE_AT_A_TIME:
                    defer_shape(visit, shape)
                plan = planned_pages(visit)
            unsaved += 1
            if len(self._streak) >= MAX_FAILURES_IN_A_ROW:
                raise self._stop()
            if not self._streak and (unsaved >= MAX_UNSAVED_PAGES - MAX_FAILURES_IN_A_ROW or visit.save_is_due):
                visit.save()
                unsaved = 0
        enough = min(_FAILURES_ON_A_QUIET_NIGHT, visit.night.listed) or _FAILURES_ON_A_QUIET_NIGHT
        if not visit.night.read and len(self._streak) >= enough:
            raise self._stop()

    def _note(self, attempt: Attempt) -> None:
        visit, failure = self._visit, attempt.failure
        night, cursor = visit.night, visit.night.cursor + 1
        if cause := failure.cause if failure else attempt.outcome:
            failures = {**night.failures, cause: night.failures.get(cause, 0) + 1}
            visit.night = replace(night, cursor=cursor, failures=failures)
        else:
            visit.night = replace(night, cursor=cursor, read=night.read + 1)
        # A page that failed this way before says nothing new about the site.
        if failure and _state_of(failure) and attempt.pages[0].failure != failure.cause:
            self._streak.append((attempt.pages, failure))
        elif failure:
            self._fail(attempt.pages, failure)
        elif attempt.pages:
            self._end_streak(site_failed=False)
            visit.batch.put(PAGES, attempt.pages)
            visit.record = replace(visit.record, last_read_at=visit.context.clock.now())

    def _newly_barren(self, planned: PlannedPage, attempt: Attempt) -> str | None:
        if not planned.new or attempt.failure or not attempt.pages:
            return None
        shape = self._shapes.note(planned.url, bool(attempt.pages[-1].offer_ids))
        deferred = self._visit.night.deferred_shapes
        is_news = shape not in deferred and len(deferred) < _MAX_DEFERRED_SHAPES
        return shape if is_news and self._shapes.is_barren(shape) else None

    def _end_streak(self, site_failed: bool) -> None:
        for pages, failure in self._streak:
            # Pages that fail again on a night when others work have only themselves to blame.
            if site_failed and not (pages[0].failures and self._visit.night.read):
                self._visit.batch.put(PAGES, map(excused, pages))
            else:
                self._fail(pages, failure)
        self._streak.clear()

    def _fail(self, pages: list[Page], failure: FetchFailed) -> None:
        self._visit.batch.put(PAGES, (after_failure(page, failure.cause, bool(page.offer_ids)) for page in pages))

    def _stop(self) -> SiteStopped:
        pages, failure = self._streak[-1]
        state = _state_of(failure) or SiteState.UNREACHABLE
        detail = f"{len(self._streak)} pages in a row failed, the last with: {failure} ({pages[0].url})"
        return SiteStopped(state, str(failure) if state is SiteState.MOVED else detail)


def _state_of(failure: FetchFailed) -> SiteState | None:
    return next((state for cause, state in _SITE_WIDE_CAUSES.items() if failure.cause.startswith(cause)), None)

"""Find a page that kills the worker that parses it, so that it doesn't kill every next one too."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from pricedawn.fetch.errors import FetchFailed, SiteStopped
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.status import SiteState

_CAUSE = "fatal"
_WATCHED_PAGES = 25  # all that the dead worker can have left unsaved
_DEATHS = 2  # one may be a kill from outside
_MAX_FATAL_PAGES = 2


class FatalPageWatch:
    """After a worker died at this site, each of the next pages is named in the store while it is parsed."""

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._left = _WATCHED_PAGES if visit.follows_a_death else 0

    @contextmanager
    def parsing(self, page: str) -> Iterator[None]:
        if not self._left:
            yield
            return
        visit, self._left = self._visit, self._left - 1
        deaths = visit.night.deaths if visit.night.parsing == page else 0
        if deaths >= _DEATHS:
            if visit.night.failures.get(_CAUSE, 0) >= _MAX_FATAL_PAGES:
                raise SiteStopped(SiteState.CRASHED, "one page after another kills the worker that parses it")
            raise FetchFailed(_CAUSE, "it kills the worker that parses it")
        self._name(page, deaths + 1)
        try:
            yield
        finally:
            self._name(None, 0)

    def _name(self, page: str | None, deaths: int) -> None:
        self._visit.night = replace(self._visit.night, parsing=page, deaths=deaths)
        self._visit.save()

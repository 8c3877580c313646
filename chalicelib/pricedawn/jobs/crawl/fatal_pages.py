"""Find a page that kills the worker that parses it, so that it doesn't kill every next one too."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from pricedawn.fetch.errors import FetchFailed, SiteStopped
from pricedawn.jobs.crawl.visit import MAX_UNSAVED_PAGES, Visit
from pricedawn.language.problem import Problem
from pricedawn.model.status import SiteState

_CAUSE = "fatal"
_DEATHS_THAT_CONVICT = 2  # one may be a kill from outside
_MAX_FATAL_PAGES = 2


class FatalPageWatch:
    """After a worker died at this site, names each of the next pages in the store while it is parsed.

    A name that the next worker finds there is that of the page at which this one died.
    """

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._pages_to_watch = 0
        if visit.follows_a_death:
            self._pages_to_watch = MAX_UNSAVED_PAGES  # the dead worker's last page is among these

    @contextmanager
    def parsing(self, page_key: str) -> Iterator[None]:
        """Watch over the parsing of a page. Raise instead, if it has already killed workers."""
        if not self._pages_to_watch:
            yield
            return
        self._pages_to_watch -= 1
        deaths = self._deaths_at(page_key)
        if deaths >= _DEATHS_THAT_CONVICT:
            if self._visit.night.failures.get(_CAUSE, 0) >= _MAX_FATAL_PAGES:
                raise SiteStopped(SiteState.CRASHED, Problem.of("crawl.fatal_pages"))
            raise FetchFailed(_CAUSE, Problem.of("crawl.fatal_page"))
        self._store_name(page_key, deaths + 1)  # counted beforehand, since a dead worker counts nothing
        try:
            yield
        finally:
            self._store_name(None, 0)

    def _deaths_at(self, page_key: str) -> int:
        night = self._visit.night
        if night.parsing == page_key:
            return night.deaths
        return 0

    def _store_name(self, page_key: str | None, deaths: int) -> None:
        self._visit.night = replace(self._visit.night, parsing=page_key, deaths=deaths)
        self._visit.save()

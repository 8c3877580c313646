"""Plan a site's pages, once a night."""

import threading
from collections import Counter
from dataclasses import replace

from pricedawn.discover import due
from pricedawn.discover.choice import PageFilter, is_action
from pricedawn.fetch.errors import SiteStopped
from pricedawn.jobs.crawl.first_pages import most_promising_first
from pricedawn.jobs.crawl.nightly_pages import nightly_pages
from pricedawn.jobs.crawl.plan_store import store_plan
from pricedawn.jobs.crawl.sitemaps import SitemapWalk
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.address import host_of, origin_of
from pricedawn.model.page import SitemapEntry, page_key
from pricedawn.model.site import Phase
from pricedawn.model.status import SiteState
from pricedawn.store.tables.pages import GIVEN_PAGES, PAGES

MAX_PAGES_A_SITE = 500_000
ONE_AT_A_TIME = threading.Lock()  # a plan holds all of a site's pages in memory


def page_filter(visit: Visit) -> PageFilter:
    return PageFilter(visit.site.scope, visit.site.settings.include, visit.site.settings.exclude)


def plan_night(visit: Visit) -> None:
    walk = SitemapWalk(visit)
    walk.run()
    with ONE_AT_A_TIME:
        visit.checkpoint()
        listed, elsewhere = _listing(visit, walk)
        # A sitemap that suddenly lists nothing is broken, and says nothing about the pages.
        complete = walk.complete and 0 < len(listed) < MAX_PAGES_A_SITE
        frontier = _frontier(visit, listed, complete)
        floor = due.raised_floor(frontier, visit.context.clock.now())
        new = most_promising_first(visit, frontier, due.never_read(frontier))
        wanted = due.plan(replace(frontier, lastmod_floor=floor), new, visit.night.day)
        allowed = [page for page in wanted if visit.client.allows(page.url)]
        store_plan(visit, allowed)
        trouble = _trouble(visit, listed, elsewhere)
    if complete:
        walk.forget_the_rest()
        visit.record = replace(visit.record, listed_on=visit.night.day)
    visit.record = replace(visit.record, lastmod_floor=floor)
    visit.night = replace(
        visit.night,
        phase=Phase.PAGES,
        stop=trouble.state if trouble else None,  # pages that we already know are read all the same
        detail=str(trouble) if trouble else None,
        listed=len(listed),
        forbidden=len(wanted) - len(allowed),
        due=visit.night.read + sum(visit.night.failures.values()) + len(allowed),
        planned=len(allowed),
    )


def _listing(visit: Visit, walk: SitemapWalk) -> tuple[dict[str, SitemapEntry], Counter[str]]:
    """The site's listed pages by key, and a count of those that are on other hosts, by origin."""
    wanted = page_filter(visit)
    listed: dict[str, SitemapEntry] = {}
    elsewhere: Counter[str] = Counter()
    for entry in (entry for file in walk.files for entry in walk.entries(file) if not entry.is_sitemap):
        if len(listed) >= MAX_PAGES_A_SITE:
            break
        if wanted.wants(entry.url):
            listed.setdefault(page_key(entry.url), entry)
        elif host_of(entry.url) != wanted.scope.host:
            elsewhere[origin_of(entry.url)] += 1
    return listed, elsewhere


def _frontier(visit: Visit, listed: dict[str, SitemapEntry], complete: bool) -> due.Frontier:
    store, site, wanted = visit.context.store, visit.site, page_filter(visit)
    pages = {page.key: page for page in store.query(PAGES, site.key)}
    changed = due.relisted(pages.values(), listed.keys(), complete, visit.record.listed_on)
    visit.check_lease()
    store.put(PAGES, changed)
    pages |= {page.key: page for page in changed}
    addresses = (page.url for page in store.query(GIVEN_PAGES, site.key))
    given = {page_key(url): url for url in addresses if site.scope.holds(url) and not is_action(url)}
    return due.Frontier(
        listed=listed,
        pages={key: page for key, page in pages.items() if key in listed or key in given or wanted.wants(page.url)},
        watched=nightly_pages(store, site),
        given=given,
        lastmod_floor=visit.record.lastmod_floor,
    )


def _trouble(visit: Visit, listed: dict[str, SitemapEntry], elsewhere: Counter[str]) -> SiteStopped | None:
    """Why the sitemaps give us no page to read, if they give none."""
    if any(visit.client.allows(entry.url) for entry in listed.values()):
        return None
    failures = "; ".join(map(str, visit.night.failed_sitemaps[:3]))
    if listed or not visit.client.allows(visit.site.settings.url):
        return SiteStopped(SiteState.FORBIDDEN, "robots.txt forbids its pages")
    if elsewhere:
        return SiteStopped(SiteState.MOVED, elsewhere.most_common(1)[0][0])
    if visit.client.turns.tally.denials_in_a_row and failures:
        return SiteStopped(SiteState.BLOCKED, failures)
    return SiteStopped(SiteState.NO_SITEMAP, failures or "its sitemaps list no page of this site")

"""Plan a site's pages, once a night."""

import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from pricedawn.discover import due
from pricedawn.discover.choice import PageFilter
from pricedawn.discover.sections import around_closed_sections, control_pages
from pricedawn.fetch.errors import SiteStopped
from pricedawn.jobs.crawl.card_plan import SiteCards
from pricedawn.jobs.crawl.category_walk import CategoryWalk
from pricedawn.jobs.crawl.countries import SiteVersions
from pricedawn.jobs.crawl.first_pages import most_promising_first
from pricedawn.jobs.crawl.nightly_pages import NightlyPages, find_nightly_pages
from pricedawn.jobs.crawl.plan_store import store_plan
from pricedawn.jobs.crawl.sitemaps import SitemapWalk
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.address import host_of, origin_of
from pricedawn.model.page import Page, SitemapEntry, page_key
from pricedawn.model.site import Phase
from pricedawn.model.status import SHOWN_SITEMAP_FAILURES, SiteState
from pricedawn.store.tables.pages import GIVEN_PAGES, PAGES

MAX_PAGES_A_SITE = 500_000
_WAIT_FOR_A_SITEMAP = timedelta(days=3)  # that has stopped listing pages, before the menus are searched instead
WHOLE_SITE_IN_MEMORY = threading.Lock()  # held for work that has all of a site's pages or offers in memory


@dataclass
class _ListedPages:
    """What tonight's sitemaps list, and the pages that only cards lead to."""

    on_site: dict[str, SitemapEntry] = field(default_factory=dict)  # by page key
    elsewhere: Counter[str] = field(default_factory=Counter)  # how many pages are on other hosts, by origin
    complete: bool = False  # so a page that is not among them is no longer listed


def page_filter(visit: Visit) -> PageFilter:
    """Give what tells this site's pages from other addresses."""
    return PageFilter(visit.site.scope, visit.site.settings.include, visit.site.settings.exclude)


def plan_night(visit: Visit) -> None:
    """Read the sitemaps and category pages, store the plan of the pages that are due, and enter their phase."""
    walk = SitemapWalk(visit)
    walk.run()
    with WHOLE_SITE_IN_MEMORY:
        visit.checkpoint()
        nightly = find_nightly_pages(visit.context.store, visit.site, visit.context.settings.pricing.count)
    _read_category_pages(visit, walk, nightly)
    with WHOLE_SITE_IN_MEMORY:
        visit.checkpoint()
        listed = _listed_pages(visit, walk)
        known = {row.key: nightly.up_to_date(row) for row in visit.context.store.query(PAGES, visit.site.key)}
        cards = SiteCards(visit, listed.on_site, known.keys())
        _add_pages_of_cards(visit, listed, cards, walk.versions)
        frontier = _without_other_countries(_frontier(visit, listed, known, nightly.keys), walk.versions)
        lastmod_floor = due.raised_floor(frontier, visit.context.clock.now())
        never_read = most_promising_first(visit, frontier, due.never_read(frontier))
        frontier = replace(frontier, lastmod_floor=lastmod_floor)
        wanted = cards.apply_to(due.plan(frontier, never_read, visit.night.day), frontier)
        closed = visit.record.closed_sections
        wanted = around_closed_sections(wanted, frontier, closed, visit.night.day)
        allowed = [page for page in wanted if visit.client.allows(page.url)]
        store_plan(visit, allowed)
        controls = control_pages(allowed, frontier, closed.keys(), visit.night.day)
        trouble = _why_no_pages(visit, listed)
        if walk.versions.none_for_us and walk.versions.note:
            trouble = SiteStopped(SiteState.NO_SITEMAP, walk.versions.note)

    if listed.complete:
        walk.forget_unnamed_sitemaps()
        visit.record = replace(visit.record, listed_on=visit.night.day)
    visit.record = replace(visit.record, lastmod_floor=lastmod_floor)
    done_earlier_today = visit.night.read + sum(visit.night.failures.values())
    visit.night = replace(
        visit.night,
        phase=Phase.PAGES,
        listed=len(listed.on_site),
        forbidden=len(wanted) - len(allowed),
        due=done_earlier_today + len(allowed),
        planned=len(allowed),
        unasked_offers=due.unasked_offers(frontier, allowed, visit.night.day),
        had_offers=frontier.has_offers,
        control_pages=tuple(page for page in controls if visit.client.allows(page.url)),
        version_note=walk.versions.note,
    )
    if trouble:  # noted and not raised, since pages that we already know are read all the same
        visit.night = replace(visit.night, stop=trouble.state, detail=trouble.problem)


def _read_category_pages(visit: Visit, walk: SitemapWalk, nightly: NightlyPages) -> None:
    with WHOLE_SITE_IN_MEMORY:
        visit.checkpoint()
        if walk.versions.none_for_us:
            return
        site_pages = page_filter(visit)
        has_sitemap = any(site_pages.wants(entry.url) for entry in walk.pages())
    had_sitemap_lately = visit.record.listed_on and visit.night.day - visit.record.listed_on < _WAIT_FOR_A_SITEMAP
    CategoryWalk(visit, nightly, has_sitemap=has_sitemap or bool(had_sitemap_lately)).run()
    visit.save()  # the plan reads the store


def _add_pages_of_cards(visit: Visit, listed: _ListedPages, cards: SiteCards, versions: SiteVersions) -> None:
    """List the pages that only cards lead to, and note whether the site depends on them."""
    if versions.none_for_us:
        return
    site_pages = page_filter(visit)
    for key, entry in cards.unlisted.items():
        is_ours = site_pages.wants(entry.url) and not versions.leaves_out(entry, None)
        if is_ours and len(listed.on_site) < MAX_PAGES_A_SITE:
            listed.on_site[key] = entry
    trust = replace(visit.record.card_trust, finds_products=cards.are_mostly_unlisted)
    visit.record = replace(visit.record, card_trust=trust)
    if trust.finds_products and not visit.record.listed_on:  # a sitemap that it never had is not missed
        visit.night = replace(visit.night, failed_sitemaps=())


def _listed_pages(visit: Visit, walk: SitemapWalk) -> _ListedPages:
    site_pages = page_filter(visit)
    listed = _ListedPages()
    for entry in walk.pages():
        if len(listed.on_site) >= MAX_PAGES_A_SITE:
            break
        if site_pages.wants(entry.url):
            listed.on_site.setdefault(page_key(entry.url), entry)
        elif host_of(entry.url) != site_pages.scope.host:
            listed.elsewhere[origin_of(entry.url)] += 1
    # A sitemap that suddenly lists nothing is broken, and says nothing about the pages.
    listed.complete = walk.complete and 0 < len(listed.on_site) < MAX_PAGES_A_SITE
    return listed


def _frontier(visit: Visit, listed: _ListedPages, known: dict[str, Page], watched: set[str]) -> due.Frontier:
    """Gather all that decides which pages are due."""
    _update_known_pages(visit, listed, known)
    given = _given_pages(visit)
    site_pages = page_filter(visit)
    still_wanted = {
        key: page for key, page in known.items() if key in listed.on_site or key in given or site_pages.wants(page.url)
    }
    return due.Frontier(
        listed=listed.on_site,
        pages=still_wanted,
        watched=watched,
        given=given,
        lastmod_floor=visit.record.lastmod_floor,
        rereads=visit.record.rereads,
    )


def _without_other_countries(frontier: due.Frontier, versions: SiteVersions) -> due.Frontier:
    """Leave out the known and pasted pages that are for other countries, and retire their offers."""
    urls = {key: page.url for key, page in frontier.pages.items()} | dict(frontier.given)
    foreign = versions.foreign_keys(urls, ours=frontier.listed.keys())
    if not foreign:
        return frontier
    versions.retire_offers([page for key, page in frontier.pages.items() if key in foreign])
    return replace(
        frontier,
        pages={key: page for key, page in frontier.pages.items() if key not in foreign},
        given={key: url for key, url in frontier.given.items() if key not in foreign},
    )


def _update_known_pages(visit: Visit, listed: _ListedPages, pages: dict[str, Page]) -> None:
    """Mark which of the known pages have entered or left the sitemaps, in `pages` and in the store."""
    changed = due.relisted(pages.values(), listed.on_site.keys(), listed.complete, visit.record.listed_on)
    visit.check_lease()
    visit.context.store.put(PAGES, changed)
    pages.update({page.key: page for page in changed})


def _given_pages(visit: Visit) -> dict[str, str]:
    """Give the addresses that a user pasted for this site, by page key."""
    given = visit.context.store.query(GIVEN_PAGES, visit.site.key)
    return {page_key(page.url): page.url for page in given if visit.site.scope.holds(page.url)}


def _why_no_pages(visit: Visit, listed: _ListedPages) -> SiteStopped | None:
    """Say why the sitemaps give us no page to read, or None if they give some."""
    client = visit.client
    if any(client.allows(entry.url) for entry in listed.on_site.values()):
        return None
    if listed.on_site or not client.allows(visit.site.settings.url):
        return SiteStopped(SiteState.FORBIDDEN, Problem.of("crawl.pages_forbidden"))
    if listed.elsewhere:
        origin, _ = listed.elsewhere.most_common(1)[0]
        return SiteStopped(SiteState.MOVED, Problem.of("crawl.other_address", address=origin))
    failures = visit.night.failed_sitemaps[:SHOWN_SITEMAP_FAILURES]
    causes = [*failures] or [Problem.of("crawl.sitemaps_empty")]
    if visit.night.cards.forbidden:
        causes.append(Problem.of("crawl.menus_forbidden"))
    elif not failures:
        return SiteStopped(SiteState.NO_SITEMAP, Problem.of("crawl.sitemaps_empty"))
    problem = Problem.of("crawl.sitemaps_failed", failures=_joined(causes))
    if failures and client.requester.tally.denials_in_a_row:
        return SiteStopped(SiteState.BLOCKED, problem)
    return SiteStopped(SiteState.NO_SITEMAP, problem)


def _joined(problems: Sequence[StoredProblem]) -> StoredProblem:
    if len(problems) == 1:
        return problems[0]
    return Problem.of("crawl.one_and_more", one=problems[0], more=_joined(problems[1:]))

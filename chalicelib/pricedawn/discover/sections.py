"""Plan round a site's trouble: sections that are left alone, and pages that tell a broken site from broken pages."""

from collections.abc import Mapping, Sequence, Set
from datetime import date
from itertools import chain, zip_longest

from pricedawn.discover.due import Frontier
from pricedawn.discover.shapes import section_of
from pricedawn.model.clock import is_recent
from pricedawn.model.page import PlannedPage

SECTION_REST_DAYS = 6
_CONTROL_PAGES = 8


def around_closed_sections(
    plan: Sequence[PlannedPage], frontier: Frontier, closed: Mapping[str, date], day: date
) -> list[PlannedPage]:
    """Leave out the sections that are resting, and put last those that are due another try.

    A section that a comparison rests on is tried every night, and so is any while the site has no offers.
    """
    if not closed:
        return list(plan)
    resting: Set[str] = set()
    if frontier.has_offers:
        compared = {section_of(page.url) for key, page in frontier.pages.items() if key in frontier.watched}
        recent = {section for section, closed_on in closed.items() if is_recent(closed_on, day, days=SECTION_REST_DAYS)}
        resting = recent - compared
    kept = [page for page in plan if section_of(page.url) not in resting]
    return sorted(kept, key=lambda page: section_of(page.url) in closed)


def control_pages(plan: Sequence[PlannedPage], frontier: Frontier, closed: Set[str], day: date) -> list[PlannedPage]:
    """Choose the pages to ask for when others give no price, to learn whether the whole site gives none.

    They are by turns a page that has had offers and one of the plan, from each of its sections and all along it.
    """
    proven = [page for page in frontier.pages.values() if page.offer_ids and page.tried_on != day]
    proven.sort(key=lambda page: (not page.listed, page.failure is not None, page.tried_on))
    from_the_past = [PlannedPage(page.url, page.lastmod, listed=page.listed) for page in proven[:_CONTROL_PAGES]]

    spread = plan[::-1][:: len(plan) // _CONTROL_PAGES + 1]
    last_of_each_section = {section_of(page.url): page for page in plan}
    other_sections = list(last_of_each_section.values())[1 : _CONTROL_PAGES // 2]
    from_the_plan = [page for page in (*other_sections, *spread) if section_of(page.url) not in closed]

    by_turns = chain.from_iterable(zip_longest(from_the_past, from_the_plan))
    by_url = {page.url: page for page in by_turns if page}
    return list(by_url.values())[:_CONTROL_PAGES]

"""Work through a platform's list. Its steps wait in the store, and the night's cursor says which is next."""

from dataclasses import replace
from datetime import timedelta

from pricedawn.fetch.errors import FetchFailed, SiteStopped
from pricedawn.jobs.crawl.listed_products import record_products
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.platform import ListCursor, QueuedStep, Step
from pricedawn.model.status import SiteState
from pricedawn.platforms.replies import ListPage
from pricedawn.store.tables.pages import LIST_STEPS, plan_of, plan_place

MAX_STEPS = 50_000
MAX_TRIES = 3  # giving up sends us to the pages, which costs the shop far more
MAX_FAILED_STEPS = 3
_PASSING_CAUSES = ("timeout", "network", "http_5")
_STEP_LIFE = timedelta(days=3)
_AFTER_A_BOT_CHECK = timedelta(days=7)
_SHARE_THAT_MAY_SHIFT = 0.02


def open_list(visit: Visit) -> bool:
    """Begin with the best of the site's lists that we have not tried tonight. False if there is none."""
    record, tried = visit.record, visit.night.list_cursor
    if not record.recognition or (record.list_closed_until and visit.night.day < record.list_closed_until):
        return False
    steps = visit.door.first_steps(record.recognition, record.currency)
    apis = [step.api for step in steps]
    if tried:
        steps = steps[apis.index(tried.api) + 1 :] if tried.api in apis else []
    if not steps:
        return False
    # Places go on from the last list's, so that a crash just here leaves no cursor at another list's step.
    start = tried.queued if tried else 0
    _queue(visit, start, steps[:1])
    cursor = ListCursor(api=steps[0].api, done=start, queued=start + 1)
    visit.night = replace(visit.night, list_cursor=cursor, listed=0)
    return True


def read_list(visit: Visit) -> bool:
    """Whether a list was read to its end. If not, the night says why."""
    while True:
        while (cursor := _cursor(visit)).done < cursor.queued and cursor.failed < MAX_FAILED_STEPS:
            _take_step(visit, cursor)
            visit.save()
        if not cursor.failed and (problem := _shortfall(visit, cursor)):
            _note_problem(visit, problem)
        elif not cursor.failed:
            return True
        if visit.night.listed:
            return False
        if not open_list(visit):
            break
    if (last := visit.record.list_read_on) and (visit.night.day - last).days <= 2:  # it has just closed
        visit.record = replace(visit.record, look_on=visit.night.day + timedelta(days=1))
    return False


def _take_step(visit: Visit, cursor: ListCursor) -> None:
    queued = visit.context.store.get(LIST_STEPS, plan_of(visit.site.key, visit.night.day), plan_place(cursor.done))
    try:
        if not queued or cursor.queued > MAX_STEPS:
            raise FetchFailed("endless", "the list has no end" if queued else "we lost our place in the list")
        page = visit.door.take(queued.step)
    except FetchFailed as error:
        if error.cause.startswith(_PASSING_CAUSES) and cursor.tries + 1 < MAX_TRIES:
            cursor = replace(cursor, tries=cursor.tries + 1)
        else:
            cursor = replace(cursor, done=cursor.done + 1, tries=0, failed=cursor.failed + 1)
            _note_problem(visit, f"{queued.step.url[:200]}: {error}" if queued else str(error))
    except SiteStopped as stop:
        if stop.state is SiteState.BOT_CHECK:  # often only the API is guarded, and it must not end every night
            visit.record = replace(visit.record, list_closed_until=visit.night.day + _AFTER_A_BOT_CHECK)
        raise
    else:
        record_products(visit, page.products)
        _queue(visit, cursor.queued, list(page.steps))
        cursor = _advanced(cursor, page)
    visit.night = replace(visit.night, list_cursor=cursor)


def _advanced(cursor: ListCursor, page: ListPage) -> ListCursor:
    return replace(
        cursor,
        done=cursor.done + 1,
        queued=cursor.queued + len(page.steps),
        tries=0,
        announced=cursor.announced or page.announced,
        counted=cursor.counted + page.counted,
        paged=cursor.paged or page.paged,
    )


def _shortfall(visit: Visit, cursor: ListCursor) -> str | None:
    if not visit.night.listed:
        return "the list has no product of this site"
    if cursor.announced and cursor.counted < cursor.announced * (1 - _SHARE_THAT_MAY_SHIFT):
        return f"the list ended after {cursor.counted} of {cursor.announced} products"
    return None


def _queue(visit: Visit, start: int, steps: list[Step]) -> None:
    site, day, expires = visit.site.key, visit.night.day, visit.context.clock.now() + _STEP_LIFE
    visit.check_lease()
    items = (QueuedStep(site, day, place, step, expires) for place, step in enumerate(steps, start))
    visit.context.store.put(LIST_STEPS, items)


def _note_problem(visit: Visit, problem: str) -> None:
    visit.night = replace(visit.night, list_problem=visit.night.list_problem or problem[:300])


def _cursor(visit: Visit) -> ListCursor:
    assert visit.night.list_cursor, "open_list comes first"
    return visit.night.list_cursor

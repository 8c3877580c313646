"""Work through a platform's list. Its steps wait in the store, and the night's cursor says which is next."""

from collections.abc import Sequence, Set
from dataclasses import replace
from datetime import timedelta

from pricedawn.fetch.errors import FetchFailed, SiteStopped, at_address
from pricedawn.jobs.crawl.absences import was_seen_tonight
from pricedawn.jobs.crawl.list_check import best_samples, check_list
from pricedawn.jobs.crawl.list_trial import keep_for_trial
from pricedawn.jobs.crawl.listed_products import record_products
from pricedawn.jobs.crawl.nightly_pages import identical_offers, watched_pages
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.platform import ListCursor, ListTrust, QueuedStep, Recognition, Step
from pricedawn.model.status import SiteState
from pricedawn.platforms.registry import list_api
from pricedawn.platforms.replies import ListPage
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import LIST_STEPS, plan_of, plan_place

MAX_STEPS = 50_000
MAX_TRIES = 3  # at one step; giving up sends us to the pages, which costs the shop far more
MAX_FAILED_STEPS = 3
_KEEP_STEPS_FOR = timedelta(days=3)
_CLOSED_AFTER_A_BOT_CHECK = timedelta(days=7)
_JUST_CLOSED_WITHIN = timedelta(days=2)
_SHARE_THAT_MAY_SHIFT = 0.02  # of the products, which may come and go while we read
_MAX_URL_IN_A_PROBLEM = 200


def open_list(visit: Visit) -> bool:
    """Queue the first step of the best of the site's lists that we have not tried tonight. False if there is none."""
    recognition = visit.record.recognition
    if not recognition or not visit.platform_client.first_steps(recognition):
        visit.record = replace(visit.record, list_trust=ListTrust())  # it was of a list that the site no longer has
        return False
    step = _first_step_of_next_list(visit, recognition)
    lost_because = visit.record.list_trust.lost_because
    if not step:
        if lost_because:
            _note_problem(visit, lost_because)
        return False
    # Places go on from the last list's, so that a crash just here leaves no cursor at another list's step.
    place = 0
    if visit.night.list_cursor:
        place = visit.night.list_cursor.queued
    _queue(visit, place, [step])
    cursor = ListCursor(api=step.api, done=place, queued=place + 1, on_trial=bool(lost_because))
    visit.night = replace(visit.night, list_cursor=cursor, listed=0)
    return True


def read_list(visit: Visit) -> bool:
    """Read the open list, or the next if it gives nothing. False if the pages must be read, and the night says why."""
    while not _read_to_the_end(visit):
        if visit.night.listed:  # it broke off, and the pages will give the rest
            check_list(visit)
            return False
        if not open_list(visit):
            _look_again_if_just_closed(visit)
            return False
    return check_list(visit)


def _first_step_of_next_list(visit: Visit, recognition: Recognition) -> Step | None:
    record = visit.record
    # A date further ahead than we ever set was set by a wrong clock.
    closed_until = record.list_closed_until
    if closed_until and visit.night.day < closed_until <= visit.night.day + _CLOSED_AFTER_A_BOT_CHECK:
        return None
    steps = visit.platform_client.first_steps(recognition, record.currency)
    tried = visit.night.list_cursor
    if tried:
        apis = [step.api for step in steps]
        if tried.api not in apis:
            return None
        steps = steps[apis.index(tried.api) + 1 :]
    return next(iter(steps), None)


def _read_to_the_end(visit: Visit) -> bool:
    """Take the open list's steps until none is left or too many have failed. Say whether we got all of it."""
    cursor = visit.night.list_cursor
    assert cursor, "open_list comes first"
    watched = watched_pages(visit.context.store, visit.site.key)
    while cursor.done < cursor.queued and cursor.failed < MAX_FAILED_STEPS:
        cursor = _take_next_step(visit, cursor, watched)
        visit.night = replace(visit.night, list_cursor=cursor)
        visit.save()
    if cursor.failed:
        return False
    shortfall = _shortfall(visit, cursor)
    if shortfall:
        _note_problem(visit, shortfall)
    return shortfall is None


def _take_next_step(visit: Visit, cursor: ListCursor, watched: Set[str]) -> ListCursor:
    """Take the step at the cursor, store its products, queue the steps that follow, and give the new cursor."""
    queued = visit.context.store.get(LIST_STEPS, plan_of(visit.site.key, visit.night.day), plan_place(cursor.done))
    if not queued:
        return _give_up_step(visit, cursor, Problem.of("list.lost_place"))
    url = queued.step.url[:_MAX_URL_IN_A_PROBLEM]
    if cursor.queued > MAX_STEPS:
        return _give_up_step(visit, cursor, at_address(url, Problem.of("list.endless")))
    try:
        page = visit.platform_client.take_step(queued.step)
    except FetchFailed as error:
        if error.is_outage and cursor.tries + 1 < MAX_TRIES:
            return replace(cursor, tries=cursor.tries + 1)
        return _give_up_step(visit, cursor, at_address(url, error.problem))
    except SiteStopped as stop:
        if stop.state is SiteState.BOT_CHECK:  # often only the API is guarded, and it must not end every night
            visit.record = replace(visit.record, list_closed_until=visit.night.day + _CLOSED_AFTER_A_BOT_CHECK)
        raise
    cursor = _after_products(visit, cursor, page, watched)
    _queue(visit, cursor.queued, page.steps)
    cursor = _after_page(cursor, page)
    if cursor.done == cursor.queued:
        return _queue_matched(visit, cursor, queued.step)
    return cursor


def _after_products(visit: Visit, cursor: ListCursor, page: ListPage, watched: Set[str]) -> ListCursor:
    """Store a reply's products, unless the list is on trial, and add to the cursor what its check will need."""
    take_products = keep_for_trial if cursor.on_trial else record_products
    tally = take_products(visit, page.products)
    return replace(
        cursor,
        priced=cursor.priced + tally.priced,
        lost_price=cursor.lost_price + tally.lost_price,
        moved=cursor.moved + tally.moved,
        samples=best_samples(visit, [*cursor.samples, *tally.samples], watched),
    )


def _queue_matched(visit: Visit, cursor: ListCursor, last_step: Step) -> ListCursor:
    """At the end of a list of what is for sale, ask for the matched offers that it left out: they may be sold out."""
    steps_for_variants = list_api(cursor.api).steps_for_variants
    if not steps_for_variants or cursor.asked_for_matched or cursor.on_trial or not visit.night.listed:
        return cursor
    matched_ids = {offer.external_id for _, offer in identical_offers(visit.context.store, visit.site.key)}
    matched = visit.batch.get_many(OFFERS, matched_ids).values()
    left_out = {offer.variant_id for offer in matched if offer.variant_id and not was_seen_tonight(visit, offer)}
    steps = steps_for_variants(last_step, sorted(left_out))
    _queue(visit, cursor.queued, steps)
    return replace(cursor, queued=cursor.queued + len(steps), asked_for_matched=True)


def _give_up_step(visit: Visit, cursor: ListCursor, problem: Problem) -> ListCursor:
    _note_problem(visit, problem)
    return replace(cursor, done=cursor.done + 1, tries=0, failed=cursor.failed + 1)


def _after_page(cursor: ListCursor, page: ListPage) -> ListCursor:
    return replace(
        cursor,
        done=cursor.done + 1,
        queued=cursor.queued + len(page.steps),
        tries=0,
        announced=cursor.announced or page.announced,
        counted=cursor.counted + page.counted,
        paged=cursor.paged or page.paged,
    )


def _shortfall(visit: Visit, cursor: ListCursor) -> Problem | None:
    """Say what is missing from a list whose every step worked, if anything is."""
    if not visit.night.listed:
        return Problem.of("list.no_product")
    if cursor.announced and cursor.counted < cursor.announced * (1 - _SHARE_THAT_MAY_SHIFT):
        return Problem.of("list.ended_early", counted=cursor.counted, announced=cursor.announced)
    return None


def _look_again_if_just_closed(visit: Visit) -> None:
    """Have the platform recognised anew tomorrow if its list worked until now: the shop may have moved to another."""
    last_read = visit.record.list_read_on
    if last_read and timedelta(0) <= visit.night.day - last_read <= _JUST_CLOSED_WITHIN:
        visit.record = replace(visit.record, look_on=visit.night.day + timedelta(days=1))


def _queue(visit: Visit, first_place: int, steps: Sequence[Step]) -> None:
    expires = visit.context.clock.now() + _KEEP_STEPS_FOR
    queued = [
        QueuedStep(site=visit.site.key, day=visit.night.day, place=place, step=step, expires=expires)
        for place, step in enumerate(steps, first_place)
    ]
    visit.check_lease()
    visit.context.store.put(LIST_STEPS, queued)


def _note_problem(visit: Visit, problem: StoredProblem) -> None:
    """Keep the night's first problem with a list. Later ones often follow from it."""
    if not visit.night.list_problem:
        visit.night = replace(visit.night, list_problem=problem)

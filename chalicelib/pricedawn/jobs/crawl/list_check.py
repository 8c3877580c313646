"""Check tonight's list against a few of its own pages: on its first night, weekly, and whenever its prices move.

On other nights one compared page is read, since a list that hides a sale shows no move at all.
"""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from datetime import timedelta

from pricedawn.fetch.errors import FetchFailed, SiteStopped
from pricedawn.fetch.transport import Response
from pricedawn.jobs.crawl import list_samples
from pricedawn.jobs.crawl.barcodes import keep_barcodes_of_page
from pricedawn.jobs.crawl.fatal_pages import FatalPageWatch
from pricedawn.jobs.crawl.list_distrust import TRIAL_AFTER, distrust_list, doubt_product, leave_to_the_pages
from pricedawn.jobs.crawl.list_trial import record_after_trial
from pricedawn.jobs.crawl.locked_products import lock_product
from pricedawn.jobs.crawl.nightly_pages import watched_pages
from pricedawn.jobs.crawl.platform_client import BehindPassword, listings_on
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.jobs.offers.health import hold_on, without_price_jump
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.address import digest
from pricedawn.model.health import Alarm
from pricedawn.model.page import page_key
from pricedawn.model.platform import Agreement, ListCursor, ListSample, ListTrust

CHECK_EVERY = timedelta(days=7)
_MOVES_THAT_CALL_FOR_A_CHECK = 5  # products; in a small shop, half of them are enough


def best_samples(visit: Visit, samples: Iterable[ListSample], watched: Set[str]) -> tuple[ListSample, ...]:
    """Keep the few samples most worth a request: the disputed, the moved, the matched, and then others by lot."""

    def rank(sample: ListSample) -> tuple[bool, bool, bool, str]:
        is_disputed = sample.url in visit.record.list_trust.disputed_urls
        is_watched = page_key(sample.url) in watched
        return not is_disputed, not sample.moved, not is_watched, digest(visit.night.day, sample.url)

    by_url = {sample.url: sample for sample in samples}
    return tuple(sorted(by_url.values(), key=rank)[: list_samples.MAX_SAMPLES])


def check_list(visit: Visit) -> bool:
    """Check the list if that is due, and say whether tonight's prices may rest on it. If not, the pages take over."""
    cursor = _cursor(visit)
    if not cursor.priced or cursor.lost_price > cursor.priced:
        distrust_list(visit, Problem.of("list.no_prices"), disputed_urls=())
        leave_to_the_pages(visit, answered=[])
        return False
    answered = []
    if not cursor.on_trial and not (cursor.samples and _is_due(visit, cursor)):
        answered = _spot_check(visit)
        if not list_samples.disagreeing(_cursor(visit).samples):
            _keep_samples(visit, ())
            return True
    answered += _read_sampled_pages(visit)
    samples = _cursor(visit).samples
    lie = _why_distrusted(visit, samples)
    if lie:
        distrust_list(visit, lie, disputed_urls=_disputed(samples) or visit.record.list_trust.disputed_urls)
        leave_to_the_pages(visit, answered)
        return False
    _trust(visit, samples)
    if cursor.on_trial:
        record_after_trial(visit)
        return False  # a trial does not ask for all that a night does, so the pages give the rest
    return True


def _is_due(visit: Visit, cursor: ListCursor) -> bool:
    trust = visit.record.list_trust
    day = visit.night.day
    checked_lately = trust.checked_on and trust.checked_on <= day < trust.checked_on + CHECK_EVERY
    if not checked_lately:
        return True
    if trust.pages_refused:
        return False
    if trust.disputed_urls or _a_watched_price_moved(visit, cursor):
        return True
    hold = hold_on(visit.record, day)
    if hold and hold.alarm is Alarm.PRICES_JUMPED:
        return True
    return cursor.moved >= _MOVES_THAT_CALL_FOR_A_CHECK or 2 * cursor.moved >= cursor.priced


def _a_watched_price_moved(visit: Visit, cursor: ListCursor) -> bool:
    moved_pages = {page_key(sample.url) for sample in cursor.samples if sample.moved}
    return bool(moved_pages and moved_pages & watched_pages(visit.context.store, visit.site.key))


def _spot_check(visit: Visit) -> list[list[Response]]:
    """Read the page of one compared product, unless tonight has had one or the pages turn us away."""
    trust = visit.record.list_trust
    samples = _cursor(visit).samples
    if trust.pages_refused or trust.checked_on == visit.night.day or any(sample.agreement for sample in samples):
        return []
    watched = watched_pages(visit.context.store, visit.site.key)
    for sample in samples:
        if page_key(sample.url) in watched:
            return _read_sampled_page(visit, sample)
    return []


def _read_sampled_pages(visit: Visit) -> list[list[Response]]:
    """Read pages until the check has its answer. Give the answers of each that showed a page."""
    answered = []
    while sample := list_samples.next_to_read(_cursor(visit).samples, visit.record.list_trust.disputed_urls):
        answered += _read_sampled_page(visit, sample)
    return answered


def _read_sampled_page(visit: Visit, sample: ListSample) -> list[list[Response]]:
    """Compare a sample with its page, and save. Give its answers in a list, which is empty if it showed no page."""
    answered = []
    try:
        answers = visit.platform_client.get_product_page(visit.record.platform, sample.url)
        with FatalPageWatch(visit).parsing(page_key(sample.url)):
            checked = _compare(visit, sample, answers[-1])
        answered.append(answers)
    except FetchFailed as failure:
        if isinstance(failure, BehindPassword):
            lock_product(visit, sample.url)
        checked = replace(sample, agreement=Agreement.UNCLEAR)
    except SiteStopped:
        _postpone_checks(visit)
        raise
    _keep_samples(visit, [checked if each is sample else each for each in _cursor(visit).samples])
    visit.save()
    return answered


def _postpone_checks(visit: Visit) -> None:
    """Leave the check for a week, so that pages which turn us away don't end every night of an open list."""
    trust = replace(visit.record.list_trust, checked_on=visit.night.day, pages_refused=True)
    visit.record = replace(visit.record, list_trust=trust)
    if trust.lost_because:
        visit.record = replace(visit.record, list_closed_until=visit.night.day + TRIAL_AFTER)


def _compare(visit: Visit, sample: ListSample, answer: Response) -> ListSample:
    """Compare a sample with its page, and keep the page's barcodes, so that it need not be asked for again."""
    if page_key(answer.url) != page_key(sample.url):  # it may be another product's
        return replace(sample, agreement=Agreement.UNCLEAR)
    hints = visit.platform_client.page_hints(sample.currency)
    shown = listings_on(answer, hints)
    keep_barcodes_of_page(visit, _cursor(visit).api, sample.url, shown)
    return list_samples.compared(sample, shown, net_expected=hints.net_expected)


def _why_distrusted(visit: Visit, samples: Sequence[ListSample]) -> StoredProblem | None:
    """Say why the list can't be trusted, if it can't. One that was caught must be confirmed to be trusted again."""
    trust = visit.record.list_trust
    lie = list_samples.lie_in(samples, trust.disputed_urls)
    if lie or not trust.lost_because:
        return lie
    against = list_samples.disagreeing(samples)
    if against:
        return against[0].difference
    if trust.disputed_urls and not list_samples.agreeing(samples):
        return trust.lost_because
    return None


def _trust(visit: Visit, samples: Sequence[ListSample]) -> None:
    """Note a check that the list passed. A lone page that disagreed is doubted tonight, and read again tomorrow."""
    disputed_urls = _disputed(samples)
    for url in disputed_urls:
        doubt_product(visit, url)
    trust = ListTrust(checked_on=visit.night.day, disputed_urls=disputed_urls)
    visit.record = replace(visit.record, list_trust=trust, list_closed_until=None)
    if list_samples.confirm_moves(samples):
        visit.offers.signs, hold = without_price_jump(visit.offers.signs, visit.record.earlier_hold)
        visit.record = replace(visit.record, earlier_hold=hold)
    _keep_samples(visit, ())


def _disputed(samples: Sequence[ListSample]) -> tuple[str, ...]:
    return tuple(sample.url for sample in list_samples.disagreeing(samples))


def _cursor(visit: Visit) -> ListCursor:
    assert visit.night.list_cursor, "a list was read"
    return visit.night.list_cursor


def _keep_samples(visit: Visit, samples: Sequence[ListSample]) -> None:
    visit.night = replace(visit.night, list_cursor=replace(_cursor(visit), samples=tuple(samples)))

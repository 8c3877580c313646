"""Work through a site's plan, saving as we go, and tell a page that fails from a section or a site that does."""

from collections import Counter

from pricedawn.discover.due import after_failure, excused
from pricedawn.discover.shapes import Shapes, section_of
from pricedawn.fetch.errors import FetchFailed, SiteStopped
from pricedawn.fetch.manners import DENIALS, MAX_DENIALS_IN_A_ROW
from pricedawn.jobs.crawl.card_check import cards_may_confirm
from pricedawn.jobs.crawl.coverage import was_blind
from pricedawn.jobs.crawl.page_reader import OFF_SITE, Attempt, PageReader
from pricedawn.jobs.crawl.plan_store import defer_shape, planned_pages
from pricedawn.jobs.crawl.planning import WHOLE_SITE_IN_MEMORY
from pricedawn.jobs.crawl.variant_pages import VariantPages
from pricedawn.jobs.crawl.visit import MAX_UNSAVED_PAGES, Visit
from pricedawn.language.problem import Problem
from pricedawn.model.coverage import PriceCount
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Withdrawal
from pricedawn.model.page import PageState, PlannedPage, page_key
from pricedawn.model.status import SiteState
from pricedawn.store.tables.pages import PAGES

MAX_FAILURES_IN_A_ROW = 10
BLIND_SAMPLE = 6  # pages a night
LEFT_ALONE = "section_left_alone"  # the cause for a page that we skip with its section
_FAILURES_BETWEEN_CONTROLS = 3
_TRIES_IN_A_CLOSED_SECTION = 2
_MAX_PAGES_WITH_NO_PRICE = 200  # before the night's first price
_PAGES_BETWEEN_SAVES = MAX_UNSAVED_PAGES - MAX_FAILURES_IN_A_ROW  # nothing is saved during a streak of failures
_MAX_DEFERRED_SHAPES = 8  # each costs a rewrite of the plan
_MAX_CLOSED_SECTIONS = 50
_SAME_SIZE_WITHIN = 200  # bytes; one notice, served at many addresses, differs by little more than the address


class _NoPrices(Exception):
    """The site answers, and gives no price."""


class PageRound:
    """Reads the rest of tonight's plan.

    A failure may be the page's, its section's or the site's, so it waits in a streak until we know. In a streak we
    now and then ask for one of the night's control pages. If that gives a price, the site is not at fault.
    """

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._reader = PageReader(visit)
        self._variants = VariantPages(visit)
        self._streak: list[Attempt] = []
        self._before_first_price: list[Attempt] = []  # answers with no price that looked like the pages' own
        self._section_failures: Counter[str] = Counter()  # in a row
        self._sections_with_prices: set[str] = set()
        self._sections_left_alone: set[str] = set()
        self._control_passed = False
        self._last_empty_size: int | None = None
        self._control_pages = iter(visit.night.control_pages)
        self._asked_early: set[str] = set()  # the keys of control pages
        self._shapes = Shapes()
        self._unsaved_pages = 0

    def run(self) -> None:
        """Read the plan to its end, or until the site turns out blind. Raise `SiteStopped` if the site fails."""
        try:
            self._read_plan()
        except _NoPrices:
            self._end_streak(site_failed=True)
        except SiteStopped:
            self._end_streak(site_failed=True)
            raise
        finally:
            self._end_streak(site_failed=False)
        self._variants.count_unseen()

    @property
    def _has_prices(self) -> bool:
        return self._visit.night.prices.priced_offers > 0

    @property
    def _pages_with_no_price(self) -> int:
        return len(self._streak) + len(self._before_first_price)

    def _read_plan(self) -> None:
        if was_blind(self._visit.record):
            self._ask_controls_until_a_price(BLIND_SAMPLE)
        plan = planned_pages(self._visit)
        while planned := next(plan, None):
            attempt = self._take_planned(planned)
            if self._variants.platform_has_them and not attempt.problem:
                self._read_variants(planned)
            self._visit.night = replace(self._visit.night, cursor=self._visit.night.cursor + 1)
            barren_shape = self._newly_barren_shape(planned, attempt)
            if barren_shape:
                with WHOLE_SITE_IN_MEMORY:
                    defer_shape(self._visit, barren_shape)
                plan = planned_pages(self._visit)
            if attempt.pages and self._is_time_for_a_control():
                self._ask_a_control()
            self._save_if_due()
        if self._expected_a_price_in_vain():
            self._ask_controls_until_a_price(_FAILURES_BETWEEN_CONTROLS)
            if not self._has_prices:
                raise self._site_failure()

    def _take_planned(self, planned: PlannedPage) -> Attempt:
        """Read the page, unless it was read as a control or its section is being left alone."""
        if page_key(planned.url) in self._asked_early:
            return Attempt()
        if section_of(planned.url) in self._sections_left_alone:
            self._count(Attempt(empty_because=LEFT_ALONE, prices=PriceCount(expected_offers=planned.nightly_offers)))
            return Attempt()
        if planned.nightly_offers:
            self._visit.batch.note_nightly(page_key(planned.url))
        if planned.by_card and self._confirm_by_card(planned):
            return Attempt()
        return self._read(planned)

    def _read_variants(self, planned: PlannedPage) -> None:
        """Ask for the other variants of a page that was read tonight. The cursor waits, so a later worker goes on."""
        visit = self._visit
        page = visit.batch.get(PAGES, page_key(planned.url))
        if page and page.redirects_to:
            page = visit.batch.get(PAGES, page.redirects_to)
        if not page or not page.variant_queries or page.read_on != visit.night.day:
            return
        for variant in self._variants.to_read(page, is_compared=planned.nightly_offers > 0):
            attempt = self._take_planned(variant)
            visit.night = replace(visit.night, due=visit.night.due + 1)
            self._save_if_due()
            if attempt.failure:
                break
        self._variants.note_what_was_seen(page)

    def _confirm_by_card(self, planned: PlannedPage) -> bool:
        """Let the page's card stand in for it, if that may be. It is no answer from the page, so it ends no streak."""
        visit = self._visit
        visit.checkpoint()
        attempt = cards_may_confirm(visit) and self._reader.confirm_by_card(planned)
        if not attempt:
            return False
        self._count(attempt)
        self._store(attempt)
        count = replace(visit.night.cards, confirmed=visit.night.cards.confirmed + 1)
        visit.night = replace(visit.night, cards=count)
        return True

    def _read(self, planned: PlannedPage) -> Attempt:
        """Read a page, count it, and raise if that shows the site to be failing."""
        section = section_of(planned.url)
        try:
            attempt = self._reader.read(planned)
        except SiteStopped as stop:
            if not self._blame_section_for(stop, section):
                raise
            return Attempt()
        self._count(attempt)
        if not attempt.pages:
            return attempt
        if self._may_be_the_sites_fault(attempt, section):
            self._add_to_streak(attempt, section)
        else:
            self._accept(attempt, section)
        failed_category_pages = self._visit.night.cards.failures_in_a_row  # they came just before the plan
        if self._streak and failed_category_pages + len(self._streak) >= MAX_FAILURES_IN_A_ROW:
            raise self._site_failure()
        limit = BLIND_SAMPLE if was_blind(self._visit.record) else _MAX_PAGES_WITH_NO_PRICE
        if not self._has_prices and self._pages_with_no_price >= limit:
            raise self._site_failure()
        return attempt

    def _count(self, attempt: Attempt) -> None:
        """Count the page as read or under its failure's cause, and count its prices."""
        night = replace(self._visit.night, prices=self._visit.night.prices + attempt.prices)
        cause = attempt.failure.cause if attempt.failure else attempt.empty_because
        if cause:
            night = replace(night, failures={**night.failures, cause: night.failures.get(cause, 0) + 1})
        else:
            night = replace(night, read=night.read + 1)
        if attempt.prices.expected_offers > attempt.prices.priced_offers and attempt.problem:
            night = replace(night, no_price_because=attempt.problem)
        self._visit.night = night

    def _is_time_for_a_control(self) -> bool:
        if self._streak:
            return len(self._streak) % _FAILURES_BETWEEN_CONTROLS == 0
        return not self._has_prices and self._pages_with_no_price > _MAX_PAGES_WITH_NO_PRICE // 2

    def _ask_controls_until_a_price(self, at_most: int) -> None:
        for _ in range(at_most):
            if not self._has_prices:
                self._ask_a_control()

    def _ask_a_control(self) -> None:
        """Read the next control page that has not been tried today, if there is one."""
        for planned in self._control_pages:
            if self._reader.was_tried_today(planned.url) or section_of(planned.url) in self._sections_left_alone:
                continue
            key = page_key(planned.url)
            if key in self._asked_early or any(each.pages[0].key == key for each in self._streak):
                continue
            self._asked_early.add(key)
            attempt = self._read(planned)
            self._control_passed = self._control_passed or attempt.prices.priced_offers > 0
            return

    def _may_be_the_sites_fault(self, attempt: Attempt, section: str) -> bool:
        if not attempt.problem:
            return False
        page = attempt.asked
        if attempt.failure:
            failed_so_before = page.failure == attempt.failure.cause  # which says nothing new about the site
            return not (failed_so_before and self._has_prices)
        if attempt.is_gone and self._has_prices and not page.listed:  # the shop took it off its own list too
            return False
        if page.offer_ids:
            return not (page.failure and self._has_prices)
        was_empty_before = page.read_on and page.state is PageState.READ
        is_like_the_last = self._is_like_the_last_empty_page(attempt)
        if not self._has_prices:
            return attempt.is_gone or is_like_the_last
        if was_empty_before or self._control_passed or attempt.is_gone:
            return False
        return is_like_the_last and section in self._sections_with_prices

    def _is_like_the_last_empty_page(self, attempt: Attempt) -> bool:
        last_size = self._last_empty_size
        self._last_empty_size = attempt.size
        return last_size is None or abs(attempt.size - last_size) <= _SAME_SIZE_WITHIN

    def _add_to_streak(self, attempt: Attempt, section: str) -> None:
        self._streak.append(attempt)
        if attempt.failure or attempt.is_gone:
            self._section_failures[section] += 1
        if self._is_the_sections_fault(attempt, section):
            self._leave_alone(section)
            self._end_streak(site_failed=False)

    def _is_the_sections_fault(self, attempt: Attempt, section: str) -> bool:
        """Tell whether this section has failed for long enough, while the rest of the site gives prices."""
        if not self._has_prices or section in self._sections_with_prices:
            return False
        if any(section_of(each.asked.url) != section for each in self._streak):
            return False
        limit = MAX_FAILURES_IN_A_ROW
        if section in self._visit.record.closed_sections:
            limit = _TRIES_IN_A_CLOSED_SECTION
        elif attempt.failure and attempt.failure.status in DENIALS:
            limit = MAX_DENIALS_IN_A_ROW - 1  # one more would end the night
        return self._section_failures[section] >= limit

    def _blame_section_for(self, stop: SiteStopped, section: str) -> bool:
        """Put last, from now on, a section that showed a bot check. True if the night may still count as whole.

        The night ends in any case: after a bot check we ask for nothing more.
        """
        if stop.state not in (SiteState.BOT_CHECK, SiteState.BLOCKED) or section in self._sections_with_prices:
            return False
        was_closed = section in self._visit.record.closed_sections
        self._leave_alone(section)
        if not (was_closed and self._has_prices):
            return False
        self._sections_left_alone.update(self._visit.record.closed_sections)  # they are all that the plan has left
        self._control_pages = iter(())
        return True

    def _leave_alone(self, section: str) -> None:
        visit = self._visit
        self._sections_left_alone.add(section)
        closed = {**visit.record.closed_sections, section: visit.night.day}
        latest = sorted(closed.items(), key=lambda item: item[1])[-_MAX_CLOSED_SECTIONS:]
        visit.record = replace(visit.record, closed_sections=dict(latest))

    def _accept(self, attempt: Attempt, section: str) -> None:
        """Take the attempt as the page's own result. An answer ends a streak of failures, and a price ends any."""
        visit = self._visit
        self._store(attempt)
        if attempt.failure or (attempt.is_gone and section not in self._sections_with_prices):
            self._section_failures[section] += 1
            if self._is_the_sections_fault(attempt, section):
                self._leave_alone(section)
            return
        visit.record = replace(visit.record, last_read_at=visit.context.clock.now())
        if visit.night.cards.failures_in_a_row:
            visit.night = replace(visit.night, cards=replace(visit.night.cards, failures_in_a_row=0))
        del self._section_failures[section]
        if section in visit.record.closed_sections:
            still_closed = {name: day for name, day in visit.record.closed_sections.items() if name != section}
            visit.record = replace(visit.record, closed_sections=still_closed)
        if not attempt.problem:
            self._last_empty_size = None
        if attempt.prices.priced_offers:
            self._sections_with_prices.add(section)
            self._before_first_price.clear()
        elif not self._has_prices and attempt.problem:
            self._before_first_price += [*self._streak, attempt]
        self._end_streak(site_failed=False)

    def _save_if_due(self) -> None:
        self._unsaved_pages += 1
        if self._streak:
            return
        if self._unsaved_pages >= _PAGES_BETWEEN_SAVES or self._visit.save_is_due:
            self._visit.save()
            self._unsaved_pages = 0

    def _expected_a_price_in_vain(self) -> bool:
        """Tell whether the night has no price, from pages that used to give one or from a site that has no offers."""
        attempts = [*self._before_first_price, *self._streak]
        if self._has_prices or not attempts:
            return False
        if any(attempt.asked.offer_ids for attempt in attempts) or was_blind(self._visit.record):
            return True
        return not self._visit.night.had_offers and not self._visit.night.offers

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
        for attempt in self._streak:
            # A page that fails again, on a night when others work, is at fault whatever the site did later.
            fails_by_itself = attempt.asked.failures and self._has_prices
            if site_failed and not fails_by_itself:
                self._excuse(attempt)
            else:
                self._store(attempt)
        self._streak.clear()
        if site_failed:
            for attempt in self._before_first_price:
                self._excuse(attempt)

    def _store(self, attempt: Attempt) -> None:
        pages = attempt.pages
        if attempt.failure:
            pages = [after_failure(page, attempt.failure.cause, had_offers=bool(page.offer_ids)) for page in pages]
        self._visit.batch.put(PAGES, pages)

    def _excuse(self, attempt: Attempt) -> None:
        """Have the page tried again tomorrow. A failing site's "no such page" proves nothing of its offers."""
        page = attempt.asked
        if attempt.is_gone:
            self._visit.offers.withdraw(page.key, page.offer_ids, Withdrawal.VANISHED)
        self._visit.batch.put(PAGES, [excused(page)])

    def _site_failure(self) -> Exception:
        """Note the commonest reason for the missing prices in the night, and give the error that ends it."""
        attempts = self._streak or self._before_first_price
        commonest, _ = Counter(attempt.problem for attempt in attempts).most_common(1)[0]
        last = [attempt for attempt in attempts if attempt.problem == commonest][-1]
        state = last.failure and _site_state_behind(last.failure)
        if last.failure and state is SiteState.MOVED:
            return SiteStopped(state, last.failure.problem)  # which is the new address
        if state:
            problem = Problem.of("crawl.pages_failed", count=len(attempts), cause=commonest, url=last.asked.url)
            return SiteStopped(state, problem)
        night = self._visit.night
        unasked = night.unasked_offers
        if self._has_prices:  # it broke off midway; each page that is left counts as one offer
            unasked += max(night.planned - night.cursor - 1, 0)
        self._visit.night = replace(night, no_price_because=commonest, unasked_offers=unasked)
        return _NoPrices()


def _site_state_behind(error: FetchFailed) -> SiteState | None:
    """Give the state of a site where every page fails this way, or None if such a site still answers."""
    if error.is_outage:
        return SiteState.UNREACHABLE
    if error.status and error.status >= 400:
        return SiteState.BLOCKED
    if error.cause == OFF_SITE:
        return SiteState.MOVED
    return None

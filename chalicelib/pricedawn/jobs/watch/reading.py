"""Read the pages that checks have queued at some hosts, under the manners of a night."""

import logging
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

from pricedawn.fetch.errors import FetchFailed, Refused, SiteStopped, own_fault
from pricedawn.fetch.guard import AddressGuard
from pricedawn.fetch.manners import Tally
from pricedawn.fetch.transport import Transport
from pricedawn.jobs.admin.status import all_paused, is_site_paused
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.clients import make_client
from pricedawn.jobs.crawl.dispatch import MAX_HOSTS_A_SHARD
from pricedawn.jobs.crawl.leases import HeldHost, HostBusy, Leases
from pricedawn.jobs.crawl.pages import MAX_FAILURES_IN_A_ROW
from pricedawn.jobs.crawl.platform_client import PlatformClient
from pricedawn.jobs.crawl.platform_pace import note_refusal, platform_delay
from pricedawn.jobs.crawl.worker import Later, LeaseLost, Worker
from pricedawn.jobs.offers.batch import Batch
from pricedawn.jobs.offers.health import hold_after
from pricedawn.jobs.offers.writer import OfferWriter
from pricedawn.jobs.sites import Site, change_site, host_delays, load_sites
from pricedawn.jobs.watch.due import site_days, why_left_alone
from pricedawn.jobs.watch.page_again import NothingToStore, OlderThanOurs, PageAgain
from pricedawn.language.problem import Problem
from pricedawn.model.status import TURNED_AWAY
from pricedawn.model.watch import MAX_DAYTIME_REQUESTS, SiteDay
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import SITES
from pricedawn.store.tables.watch import SITE_DAYS

log = logging.getLogger(__name__)


class _LimitReached(Exception):
    """The site has had all of its daytime requests."""


def read_queued_pages(context: Context, hosts: Collection[str], worker: Worker) -> None:
    """Read each host's queued pages, the hosts side by side. One that another worker holds is left for later.

    Only trouble with the store raises, and only once every site has ended.
    """
    context = context.keeping_today()
    now = context.clock.now()
    waiting = {key for key, day in site_days(context).items() if day.has_work(context.today, now)}
    if not waiting or all_paused(context.store):
        return
    sites_by_host: dict[str, list[Site]] = {}
    for site in load_sites(context):
        if site.key in waiting and site.scope.host in hosts:
            sites_by_host.setdefault(site.scope.host, []).append(site)
    leases = Leases(context, worker)

    def read_host(sites: list[Site]) -> None:
        for site in sites:
            with suppress(HostBusy, LeaseLost):
                _read_site(context, worker, site, leases)

    with ThreadPoolExecutor(MAX_HOSTS_A_SHARD) as pool:
        try:
            list(pool.map(read_host, sites_by_host.values()))
        except KeyboardInterrupt:
            worker.stop.set()  # or the pool would wait for every page
            raise


def _read_site(context: Context, worker: Worker, site: Site, leases: Leases) -> None:
    guard = AddressGuard(context.settings.crawl.allow_private_addresses, worker.resolver)
    with leases.hold(site.scope.host) as host, closing(Transport(guard)) as transport:
        # Read both again under the lease, since the last holder may have changed them.
        site = replace(site, record=context.store.get(SITES, CONTROL, site.key) or site.record)
        day = context.store.get(SITE_DAYS, CONTROL, site.key)
        if day and day.has_work(context.today, context.clock.now()):
            _DayVisit(context, worker, site, day=day, leases=leases, host=host, transport=transport).run()


class _DayVisit:
    """One worker's stay at one site by day. It saves after every page, and never touches the site's night."""

    def __init__(
        self,
        context: Context,
        worker: Worker,
        site: Site,
        *,
        day: SiteDay,
        leases: Leases,
        host: HeldHost,
        transport: Transport,
    ) -> None:
        self._context = context
        self._worker = worker
        self._site = site
        self._host = host
        self._day = day
        self._done: set[str] = set()  # pages to take off the stored queue
        self._polled_at = context.clock.now()
        self._tally = Tally(requests=day.requests, denials_in_a_row=day.denials_in_a_row)
        self._batch = Batch(context.store, site.key)
        self._writer = OfferWriter(context, self._batch, day.signs)
        client = make_client(
            context,
            worker,
            home=site.scope.host,
            leases=leases,
            transport=transport,
            checkpoint=self._checkpoint,
            tally=self._tally,
        )
        platform_client = PlatformClient(context, site.settings, client)
        self._reader = PageAgain(
            context=context, site=site, platform_client=platform_client, batch=self._batch, writer=self._writer
        )

    def run(self) -> None:
        """Read the queue until it is empty, the worker must leave, or the site is to be left alone for the day."""
        site = self._site
        if why_left_alone(site, self._context.today, self._context.clock.now()):
            self._save(drop_queue=True)
            return
        self._heed_platform()
        try:
            self._read_queue()
        except Later:
            pass
        except _LimitReached:
            self._save(drop_queue=True)
            return
        except Refused:
            note_refusal(self._context, site.record.platform, site.scope.host)
            self._day = replace(self._day, stop=Problem.of("watch.asked_to_wait"))
        except SiteStopped as stop:
            if stop.state in TURNED_AWAY:
                note_refusal(self._context, site.record.platform, site.scope.host)
            self._day = replace(self._day, stop=stop.problem)
        except (LeaseLost, StoreUnavailable):
            raise
        except Exception as error:  # one site never stops the others
            log.warning("%s: stopped by a fault of ours: %r", site.name, error, exc_info=True)
            self._day = replace(self._day, stop=own_fault(error))
        self._save()

    def _read_queue(self) -> None:
        if self._day.reading:  # its request may have been made, and its answer may be what killed that worker
            self._tally.requests += 1
            self._note_failure(self._day.reading, Problem.of("watch.worker_died"))
        while not self._day.stop:
            key = next((key for key in self._day.queue if key not in self._done), None)
            if key is None:
                return
            self._save(reading=key)
            self._read(key)

    def _read(self, key: str) -> None:
        try:
            showed_all = self._reader.read(key)
        except NothingToStore as reason:
            self._leave_to_the_night(key, reason.problem)
        except OlderThanOurs:
            self._done.add(key)
            self._day = replace(self._day, old_copies=(*self._day.old_copies, key))
        except FetchFailed as failure:
            self._note_failure(key, failure.problem)
        else:
            self._done.add(key)
            self._day = replace(self._day, failures_in_a_row=0)
            if not showed_all:
                self._day = replace(self._day, partly_read={**self._day.partly_read, key: self._context.clock.now()})

    def _note_failure(self, key: str, problem: Problem) -> None:
        self._leave_to_the_night(key, problem)
        in_a_row = self._day.failures_in_a_row + 1
        self._day = replace(self._day, failures_in_a_row=in_a_row)
        if in_a_row >= MAX_FAILURES_IN_A_ROW:
            self._day = replace(self._day, stop=Problem.of("watch.failures_in_a_row", count=in_a_row, cause=problem))

    def _leave_to_the_night(self, key: str, problem: Problem) -> None:
        self._done.add(key)
        self._day = replace(self._day, failed=(*self._day.failed, key), failure=problem)

    def _heed_platform(self) -> None:
        """Slow down if other shops of this platform have refused us."""
        configured_delay = host_delays(self._context.settings)[self._site.scope.host]
        delay = platform_delay(self._context, self._site.record.platform, configured_delay)
        self._host.setting = max(self._host.setting, delay)

    def _checkpoint(self) -> None:
        """Raise if it is time to leave. It is called before every request, and while waiting for one."""
        if self._tally.requests >= MAX_DAYTIME_REQUESTS:
            raise _LimitReached
        context = self._context
        now = context.clock.now()
        todays_date = context.settings.calendar.day_of(now)  # once it turns, the offers are the next night's to read
        if self._worker.stop.is_set() or now >= self._worker.deadline or not self._day.has_work(todays_date, now):
            raise Later
        if (now - self._polled_at).total_seconds() < self._worker.poll_seconds:
            return
        self._polled_at = now
        self._host.verify()
        self._heed_platform()
        if is_site_paused(context.store, self._site.key):
            raise Later

    def _save(self, *, reading: str | None = None, drop_queue: bool = False) -> None:
        """Store any hold, the offers that it doubts, and then how far we have come. Take in pages queued meanwhile."""
        self._host.verify()
        self._save_hold()
        self._batch.save()
        ours = replace(
            self._day,
            reading=reading,
            requests=self._tally.requests,
            denials_in_a_row=self._tally.denials_in_a_row,
            signs=dict(self._writer.signs),
        )

        def with_checks_changes(stored: SiteDay | None) -> SiteDay:
            if not stored or stored.day != ours.day:
                raise LeaseLost  # the day has turned
            queue = tuple(key for key in stored.queue if key not in self._done)
            if drop_queue or ours.stop:
                queue = ()
            return replace(ours, queue=queue, queued_at=stored.queued_at, granted=stored.granted)

        self._day = self._context.store.update(SITE_DAYS, CONTROL, self._site.key, with_checks_changes)
        self._done.clear()

    def _save_hold(self) -> None:
        """Hold the site while these pages look broken, by the rule of a night."""
        if not self._writer.signs:
            return
        hold = hold_after(None, self._writer.signs, self._day.day)
        if hold != self._site.record.daytime_hold:
            record = change_site(self._context.store, self._site, lambda record: replace(record, daytime_hold=hold))
            self._site = replace(self._site, record=record)

"""One worker's stay at one site: its client, its unsaved work, and when it must leave."""

from collections import Counter
from dataclasses import asdict
from datetime import timedelta

from pricedawn.discover import cards
from pricedawn.fetch.manners import Tally
from pricedawn.fetch.pace import after_clean_night
from pricedawn.fetch.transport import Transport
from pricedawn.jobs.admin.status import is_site_paused
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.clients import make_client
from pricedawn.jobs.crawl.coverage import last_coverage
from pricedawn.jobs.crawl.leases import HeldHost, Leases
from pricedawn.jobs.crawl.platform_client import PlatformClient
from pricedawn.jobs.crawl.platform_pace import platform_delay
from pricedawn.jobs.crawl.refusals import refused_nights
from pricedawn.jobs.crawl.worker import Later, Worker
from pricedawn.jobs.offers.batch import Batch
from pricedawn.jobs.offers.health import hold_on
from pricedawn.jobs.offers.writer import OfferWriter
from pricedawn.jobs.sites import Site, change_site, host_delays
from pricedawn.model.cards import CardTrust
from pricedawn.model.frozen import replace
from pricedawn.model.platform import ListTrust
from pricedawn.model.site import Night, SiteRecord

MAX_UNSAVED_PAGES = 25  # the most that are read a second time after a worker is killed
# Each night the counts of a site's currencies shrink to this share. One that changes currency is doubted for a few.
_CURRENCY_MEMORY = 0.8


class Visit:
    """Holds a site's work in progress: its `night`, its `record` and a `batch` of pages and offers.

    The crawl changes them in memory, and `save` stores them.
    """

    def __init__(
        self,
        context: Context,
        worker: Worker,
        site: Site,
        *,
        night: Night,
        leases: Leases,
        host: HeldHost,
        transport: Transport,
    ) -> None:
        self.context = context
        self.site = site
        self.night = night
        self.record = site.record
        self.batch = Batch(context.store, site.key)
        self.offers = OfferWriter(context, self.batch, night.signs, keeps_tags=site.settings.role == "own")
        self.follows_a_death = host.follows_a_death
        self.client = make_client(
            context,
            worker,
            home=site.scope.host,
            leases=leases,
            transport=transport,
            checkpoint=self.checkpoint,
            tally=_tally_of(night),
        )
        self.platform_client = PlatformClient(context, site.settings, self.client)

        self._worker = worker
        self._host = host
        self._configured_delay = host_delays(context.settings)[site.scope.host]
        self._poll_interval = timedelta(seconds=worker.poll_seconds)
        self._polled_at = context.clock.now()
        self._saved_at = self._polled_at

        self.heed_platform()
        last_night = site.record.night
        if last_night and last_night.day < night.day:
            self._carry_over(last_night)
        if self.record.rereads != self.record.rereads_asked:
            self._begin_reread()

    def checkpoint(self) -> None:
        """Raise if it is time to leave. It is called before every request, and while waiting for one."""
        now = self.context.clock.now()
        if self._worker.stop.is_set() or now >= self._worker.deadline:
            raise Later
        if now - self._polled_at < self._poll_interval:
            return
        self._polled_at = now
        self.check_lease()
        self.heed_platform()
        if is_site_paused(self.context.store, self.site.key):
            raise Later

    def heed_platform(self) -> None:
        """Slow down if other shops of this platform have refused us."""
        delay = platform_delay(self.context, self.record.platform, self._configured_delay)
        self._host.setting = max(self._host.setting, delay)

    def check_lease(self) -> None:
        """Raise `LeaseLost` unless we still hold the host. Call it before any write of a site's items."""
        self._host.verify()

    @property
    def save_is_due(self) -> bool:
        return self.context.clock.now() - self._saved_at >= self._poll_interval

    def save(self) -> None:
        """Store the batch, and then the record that says how far the night has come."""
        self.check_lease()
        self.batch.save()
        self._collect_from_offer_writer()
        self.night = replace(self.night, **asdict(self.client.requester.tally))
        self.record = replace(self.record, night=self.night)
        change_site(self.context.store, self.site, self._record_with_users_changes)
        self._saved_at = self.context.clock.now()

    def _begin_reread(self) -> None:
        """Forget every shortcut, since a person asked us to read the site afresh."""
        self.record = replace(
            self.record,
            rereads=self.record.rereads_asked,
            closed_sections={},
            lastmod_floor=None,
            look_on=None,
            list_closed_until=None,
            list_trust=ListTrust(),
            card_trust=CardTrust(finds_products=self.record.card_trust.finds_products),
        )

    def _carry_over(self, last_night: Night) -> None:
        """Keep what the last night leaves to this one, before this one takes its place in the record."""
        self.record = replace(
            self.record,
            currencies={code: count * _CURRENCY_MEMORY for code, count in self.record.currencies.items()},
            earlier_hold=hold_on(self.record, self.night.day),
            daytime_hold=None,
            earlier_coverage=last_coverage(self.record),
            earlier_refused_nights=refused_nights(self.record),
            card_trust=cards.after_night(self.record.card_trust, last_night.cards, last_night.day),
        )
        was_clean = last_night.requests and not last_night.refusals and not last_night.stop
        if was_clean:
            with self._host.one_at_a_time:
                self._host.pace = after_clean_night(self._host.pace, last_night.day)

    def _collect_from_offer_writer(self) -> None:
        """Move what the writer has counted since the last save into the night and the record."""
        if self.offers.may_have_twins:
            self.record = replace(self.record, merged_on=None)
            self.offers.may_have_twins = False
        seen = self.offers.seen  # offers, by currency
        self.offers.seen = Counter()
        currencies = Counter(self.record.currencies)
        currencies += Counter({code: count for code, count in seen.items() if code})
        self.record = replace(self.record, currencies=dict(currencies))
        self.night = replace(self.night, offers=self.night.offers + seen.total(), signs=dict(self.offers.signs))

    def _record_with_users_changes(self, stored: SiteRecord) -> SiteRecord:
        """Give our record, with the stored values of the fields that a person may have changed meanwhile."""
        return replace(
            self.record,
            name=stored.name,
            url=stored.url,
            paused=stored.paused,
            set_aside=stored.set_aside,
            rereads_asked=stored.rereads_asked,
        )


def _tally_of(night: Night) -> Tally:
    return Tally(
        requests=night.requests,
        refusals=night.refusals,
        denials_in_a_row=night.denials_in_a_row,
        refusals_in_a_row=night.refusals_in_a_row,
    )

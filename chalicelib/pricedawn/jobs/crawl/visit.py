"""One worker's stay at one site: its client, its unsaved work, and when it must leave."""

from collections import Counter
from dataclasses import asdict
from datetime import timedelta

from pricedawn.fetch.pace import after_clean_night
from pricedawn.fetch.transport import Transport
from pricedawn.fetch.turns import Tally
from pricedawn.jobs.admin.status import all_paused
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.batch import Batch
from pricedawn.jobs.crawl.clients import make_client
from pricedawn.jobs.crawl.leases import HeldHost, Leases
from pricedawn.jobs.crawl.new_night import carried_over, was_clean
from pricedawn.jobs.crawl.platform_client import PlatformClient
from pricedawn.jobs.crawl.platform_pace import platform_delay
from pricedawn.jobs.crawl.worker import Later, Worker
from pricedawn.jobs.offers.writer import OfferWriter
from pricedawn.jobs.sites import Site, change_site, host_delays
from pricedawn.model.frozen import replace
from pricedawn.model.site import Night, SiteRecord
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import SITES


class Visit:
    def __init__(
        self,
        context: Context,
        worker: Worker,
        site: Site,
        night: Night,
        *,
        leases: Leases,
        host: HeldHost,
        transport: Transport,
    ) -> None:
        self.context, self.site, self.night = context, site, night
        self.record = site.record  # what the crawl has learned; `save` stores it
        self.batch = Batch(context.store, site.key)
        self.offers = OfferWriter(context, self.batch, night.signs)
        self._worker, self._host = worker, host
        self._poll = timedelta(seconds=worker.poll_seconds)
        self._polled_at = self._saved_at = context.clock.now()
        tally = Tally(night.requests, night.refusals, night.denials_in_a_row, night.refusals_in_a_row)
        home = site.scope.host
        self.client = make_client(
            context, worker, home=home, leases=leases, transport=transport, checkpoint=self.checkpoint, tally=tally
        )
        self.door = PlatformClient(context, site.settings, self.client)
        self._delay = host_delays(context.settings)[home]
        self.heed_platform()
        self.follows_a_death = host.follows_a_death
        if (last := site.record.night) and last.day < night.day:
            self.record = carried_over(self.record, night)
            if was_clean(last):
                with host.one_at_a_time:
                    host.pace = after_clean_night(host.pace, last.day)

    def checkpoint(self) -> None:
        """Raise if it is time to leave. It is called before every request, and while waiting for one."""
        now = self.context.clock.now()
        if self._worker.stop.is_set() or now >= self._worker.deadline:
            raise Later
        if now - self._polled_at >= self._poll:
            self._polled_at = now
            self._host.verify()
            self.heed_platform()
            record = self.context.store.get(SITES, CONTROL, self.site.key)
            if all_paused(self.context.store) or (record and record.paused):
                raise Later

    def heed_platform(self) -> None:
        """Slow down if other shops of this platform have refused us."""
        self._host.setting = max(self._host.setting, platform_delay(self.context, self.record.platform, self._delay))

    def check_lease(self) -> None:
        """Call before any write of a site's items."""
        self._host.verify()

    @property
    def save_is_due(self) -> bool:
        return self.context.clock.now() - self._saved_at >= self._poll

    def save(self) -> None:
        self.check_lease()
        if self.offers.may_have_twins:
            self.record, self.offers.may_have_twins = replace(self.record, merged_on=None), False
        self.batch.save()
        seen, self.offers.seen = self.offers.seen, Counter()
        currencies = Counter(self.record.currencies) + Counter({code: n for code, n in seen.items() if code})
        tally, signs = asdict(self.client.turns.tally), dict(self.offers.signs)
        self.night = replace(self.night, offers=self.night.offers + seen.total(), signs=signs, **tally)
        self.record = replace(self.record, night=self.night, currencies=dict(currencies))
        change_site(self.context.store, self.site, self._over)
        self._saved_at = self.context.clock.now()

    def _over(self, stored: SiteRecord) -> SiteRecord:
        """People change these at any time, and the crawl all the rest."""
        return replace(self.record, name=stored.name, url=stored.url, paused=stored.paused)

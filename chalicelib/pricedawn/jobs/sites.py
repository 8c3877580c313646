"""Join the sites in the settings with their stored records."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from pricedawn.jobs.context import Context
from pricedawn.jobs.offers.health import hold_on
from pricedawn.language.errors import UserError
from pricedawn.model.address import Scope, digest, host_of
from pricedawn.model.clock import is_in_the_future
from pricedawn.model.site import Phase, SiteRecord
from pricedawn.model.status import SiteState
from pricedawn.settings.root import Settings
from pricedawn.settings.site import SiteSettings
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import SITES

# After a stop of any other kind, a site with a schedule is tried again the next night.
_FINAL_STOPS = (SiteState.FORBIDDEN, SiteState.BLOCKED, SiteState.BOT_CHECK)


@dataclass(frozen=True)
class Site:
    """A configured site: what the user says of it, and what we have learned."""

    settings: SiteSettings
    record: SiteRecord

    @property
    def key(self) -> str:
        return self.record.key

    @property
    def name(self) -> str:
        return self.record.name

    @cached_property
    def scope(self) -> Scope:
        return Scope.of(self.settings.url)

    def rests_until(self, today: date) -> date | None:
        """Give the site's next night, if its schedule leaves today out. One that is blind or held is read nightly."""
        night = self.record.night
        if not night or night.phase is not Phase.OVER:
            return None
        if night.stop and night.stop not in _FINAL_STOPS:
            return None
        is_blind = night.no_price_because and not night.prices.priced_offers
        if is_blind or hold_on(self.record, today):
            return None
        next_night = self.settings.schedule.next_after(night.day)
        if night.day < today < next_night:
            return next_night
        return None


def host_delays(settings: Settings) -> dict[str, float]:
    """Give the delay that the settings ask of each site's host. Of sites that share one, the gentlest counts."""
    delays: dict[str, float] = {}
    for site in settings.sites.values():
        host = host_of(site.url)
        delay = settings.crawl.delay if site.delay is None else site.delay
        delays[host] = max(delays.get(host, 0), delay)
    return delays


def load_sites(context: Context) -> list[Site]:
    """List the configured sites, storing a record for each one that is new or has changed its name or address."""
    stored = {record.key: record for record in context.store.query(SITES, CONTROL)}
    keys = _assign_keys(context.settings.sites, stored)
    sites = []
    for name, settings in context.settings.sites.items():
        configured = SiteRecord(key=keys[name], name=name, url=settings.url, price_list=_price_list_digest(settings))
        record = stored.get(configured.key)
        if not record or _labels(record) != _labels(configured):
            record = _store_labels(context.store, configured)
        sites.append(Site(settings, without_future_dates(record, context)))
    return sites


def without_future_dates(record: SiteRecord, context: Context) -> SiteRecord:
    """Forget the night of a clock that was set ahead, and the dates that it left, so that it stops no later night."""
    if not record.night or record.night.day <= context.today:
        return record
    if not is_in_the_future(context.settings.calendar.start_of(record.night.day), context.clock.now()):
        return record
    return replace(
        record,
        night=None,
        last_read_at=None,
        listed_on=None,
        lastmod_floor=None,
        look_on=None,
        list_read_on=None,
        list_closed_until=None,
        merged_on=None,
        earlier_hold=None,
        earlier_refused_nights=0,
    )


def removed_sites(context: Context) -> list[SiteRecord]:
    """List the sites that have left the settings. They keep their history until it is purged."""
    configured = {site.key for site in load_sites(context)}
    return [record for record in context.store.query(SITES, CONTROL) if record.key not in configured]


def find_site(context: Context, name: str) -> Site:
    """Give the site of this name, or raise an error that lists the names."""
    sites = {site.name: site for site in load_sites(context)}
    if name not in sites:
        raise UserError(f'No site is called "{name}". The sites are: {", ".join(sites) or "none yet"}.')
    return sites[name]


def change_site(store: Store, site: Site, change: Callable[[SiteRecord], SiteRecord]) -> SiteRecord:
    """Apply the change to the site's stored record, and give the result."""
    return store.update(SITES, CONTROL, site.key, lambda record: change(record or site.record))


def _assign_keys(configured: dict[str, SiteSettings], stored: dict[str, SiteRecord]) -> dict[str, str]:
    """Give the key of each configured site, by its name.

    A record is recognised by its address, then by its name, then by its price list. So a site keeps its history under
    a new name or at a new address, but not under both at once.
    """
    by_address = {Scope.of(record.url): key for key, record in stored.items() if record.url}
    keys = {}
    for name, site in configured.items():
        scope = Scope.of(site.url)
        if scope in by_address:
            keys[name] = by_address[scope]

    taken = set(keys.values())
    by_name = {record.name: key for key, record in stored.items() if key not in taken}
    by_price_list = {stored[key].price_list: key for name, key in by_name.items() if name not in configured}
    for name, site in configured.items():
        price_list = _price_list_digest(site)
        if name in keys:
            continue
        if name in by_name:
            keys[name] = by_name[name]
        elif price_list and price_list in by_price_list:
            keys[name] = by_price_list.pop(price_list)
        else:
            keys[name] = digest(name, site.url)
    return keys


def _price_list_digest(site: SiteSettings) -> str | None:
    """Give what we store in place of a price list's address, which may hold a token."""
    return site.price_list and digest(site.price_list)


def _labels(record: SiteRecord) -> tuple[str, str, str | None]:
    """Give the fields of a record that come from the settings."""
    return record.name, record.url, record.price_list


def _store_labels(store: Store, configured: SiteRecord) -> SiteRecord:
    def relabel(old: SiteRecord | None) -> SiteRecord:
        return replace(old or configured, name=configured.name, url=configured.url, price_list=configured.price_list)

    return store.update(SITES, CONTROL, configured.key, relabel)

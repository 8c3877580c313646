"""Join the sites in the settings with their stored records."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial

from pricedawn.jobs.context import Context
from pricedawn.jobs.offers.health import hold_on
from pricedawn.language.errors import UserError
from pricedawn.model.address import Scope, digest, host_of
from pricedawn.model.site import Phase, SiteRecord
from pricedawn.model.status import SiteState
from pricedawn.settings.root import Settings
from pricedawn.settings.site import SiteSettings
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import SITES

# After any other end, a site with a schedule is tried again the next night.
_FINAL_ANSWERS = (None, SiteState.FORBIDDEN, SiteState.BLOCKED, SiteState.BOT_CHECK)


@dataclass(frozen=True)
class Site:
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
        """Its next night, if its schedule leaves today out. One that is held in doubt is read nightly."""
        night = self.record.night
        if (
            not night
            or night.phase is not Phase.OVER
            or night.stop not in _FINAL_ANSWERS
            or hold_on(self.record, today)
        ):
            return None
        following = self.settings.schedule.next_after(night.day)
        return following if night.day < today < following else None


def host_delays(settings: Settings) -> dict[str, float]:
    """The delay that the settings ask of each site's host. Of sites that share one, the gentlest counts."""
    delays: dict[str, float] = {}
    for site in settings.sites.values():
        host = host_of(site.url)
        delays[host] = max(delays.get(host, 0), settings.crawl.delay if site.delay is None else site.delay)
    return delays


def load_sites(context: Context) -> list[Site]:
    """The configured sites. One keeps its history under a new name, or at a new address, but not both at once."""
    stored = {record.key: record for record in context.store.query(SITES, CONTROL)}
    keys = _assign_keys(context.settings.sites, stored)
    sites = []
    for name, settings in context.settings.sites.items():
        record = stored.get(keys[name])
        if not record or (record.name, record.url, record.price_list) != (name, settings.url, _list_of(settings)):
            fresh = SiteRecord(key=keys[name], name=name, url=settings.url, price_list=_list_of(settings))
            record = context.store.update(SITES, CONTROL, fresh.key, partial(_relabel, fresh))
        sites.append(Site(settings, record))
    return sites


def removed_sites(context: Context) -> list[SiteRecord]:
    """Those that have left the settings. They keep their history until it is purged."""
    configured = {site.key for site in load_sites(context)}
    return [record for record in context.store.query(SITES, CONTROL) if record.key not in configured]


def find_site(context: Context, name: str) -> Site:
    sites = {site.name: site for site in load_sites(context)}
    if name not in sites:
        raise UserError(f'No site is called "{name}". The sites are: {", ".join(sites) or "none yet"}.')
    return sites[name]


def change_site(store: Store, site: Site, change: Callable[[SiteRecord], SiteRecord]) -> SiteRecord:
    return store.update(SITES, CONTROL, site.key, lambda record: change(record or site.record))


def _assign_keys(wanted: dict[str, SiteSettings], stored: dict[str, SiteRecord]) -> dict[str, str]:
    by_address = {Scope.of(record.url): key for key, record in stored.items() if record.url}
    keys = {name: key for name, site in wanted.items() if (key := by_address.get(Scope.of(site.url)))}
    taken = set(keys.values())
    by_name = {record.name: key for key, record in stored.items() if key not in taken}
    by_list = {stored[key].price_list: key for name, key in by_name.items() if name not in wanted}
    for name, site in wanted.items():
        if site.price_list and name not in by_name and (key := by_list.pop(_list_of(site), None)):
            keys[name] = key
    return {name: keys.get(name) or by_name.get(name) or digest(name, site.url) for name, site in wanted.items()}


def _list_of(site: SiteSettings) -> str | None:
    """As a digest, since its address may hold a token."""
    return site.price_list and digest(site.price_list)


def _relabel(fresh: SiteRecord, old: SiteRecord | None) -> SiteRecord:
    return replace(old or fresh, name=fresh.name, url=fresh.url, price_list=fresh.price_list)

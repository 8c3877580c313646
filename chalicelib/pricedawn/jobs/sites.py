"""Join the sites in the settings with their stored records."""

from collections.abc import Callable, Sequence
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
from pricedawn.text.names import name_key

# After a stop of any other kind, a site with a schedule is tried again the next night.
_FINAL_STOPS = (SiteState.FORBIDDEN, SiteState.BLOCKED, SiteState.BOT_CHECK)


@dataclass(frozen=True)
class Site:
    """A configured site: what the user says of it, and what we have learned."""

    settings: SiteSettings
    record: SiteRecord
    rival_in_list: str | None = None  # its name in a price list that names several rivals, whose settings it has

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
    """List the sites. In the place of a price list that names several rivals stands a site for each."""
    stored = _stored_records(context)
    entries = _entries(context, stored)
    return [site for entry in entries for site in _sites_of(context, entry, entries=entries, stored=stored)]


def load_rival_sites(context: Context) -> list[Site]:
    return [site for site in load_sites(context) if site.settings.role == "competitor"]


def load_suppliers(context: Context) -> list[Site]:
    return [site for site in load_sites(context) if site.settings.role == "supplier"]


def load_entries(context: Context) -> list[Site]:
    """List a site for each entry under [sites]."""
    return _entries(context, _stored_records(context))


def sites_of_entry(context: Context, entry: Site) -> list[Site]:
    """List the sites that an entry stands for: itself, or the rivals in its price list."""
    return [site for site in load_sites(context) if entry.key in (site.key, site.record.list_owner)]


def add_rivals_of_list(context: Context, entry: Site, names: Sequence[str]) -> None:
    """Remember the rivals that the entry's price list names. One that later leaves the list stays a site."""

    def add(record: SiteRecord) -> SiteRecord:
        spellings: dict[str, str] = {}
        for name in (*record.rivals_in_list, *names):
            spellings.setdefault(name_key(name), name)
        return replace(record, rivals_in_list=tuple(spellings.values()))

    change_site(context.store, entry, add)


def _stored_records(context: Context) -> dict[str, SiteRecord]:
    return {record.key: record for record in context.store.query(SITES, CONTROL)}


def _entries(context: Context, stored: dict[str, SiteRecord]) -> list[Site]:
    of_entries = {key: record for key, record in stored.items() if not record.list_owner}
    keys = _assign_keys(context.settings.sites, of_entries)
    sites = []
    for name, settings in context.settings.sites.items():
        configured = SiteRecord(key=keys[name], name=name, url=settings.url, price_list=_price_list_digest(settings))
        sites.append(Site(settings, _current_record(context, configured, stored)))
    return sites


def _sites_of(context: Context, entry: Site, *, entries: list[Site], stored: dict[str, SiteRecord]) -> list[Site]:
    if not entry.record.rivals_in_list or not entry.settings.price_list or entry.settings.role != "competitor":
        return [entry]
    others = [other for other in entries if other is not entry]
    taken = {name_key(name) for other in others for name in (other.name, *other.record.rivals_in_list)}
    sites = []
    for rival in entry.record.rivals_in_list:
        if name_key(rival) == name_key(entry.name):
            sites.append(entry)
            continue
        name = f"{rival} ({entry.name})" if name_key(rival) in taken else rival
        configured = SiteRecord(key=digest(entry.key, name_key(rival)), name=name, url="", list_owner=entry.key)
        sites.append(Site(entry.settings, _current_record(context, configured, stored), rival_in_list=rival))
    return sites


def _current_record(context: Context, configured: SiteRecord, stored: dict[str, SiteRecord]) -> SiteRecord:
    """Give a site's record, storing it if it is new or has changed its name or address."""
    record = stored.get(configured.key)
    if not record or _labels(record) != _labels(configured):
        record = _store_labels(context.store, configured)
    return without_future_dates(record, context)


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
    configured = {site.key for site in (*load_entries(context), *load_sites(context))}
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

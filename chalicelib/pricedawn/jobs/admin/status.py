"""Show how each site's night went, and pause or resume the crawl."""

from dataclasses import replace
from datetime import date

from pricedawn.discover.cards import are_believed
from pricedawn.fetch.pace import believable, gap, is_paused
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.coverage import coverage_of
from pricedawn.jobs.crawl.refusals import next_visit, refused_nights
from pricedawn.jobs.offers.health import hold_on
from pricedawn.jobs.sites import Site, change_site, find_site, host_delays, load_sites
from pricedawn.model.host import Pace
from pricedawn.model.site import PAUSE_ALL, Night, Phase, Switch
from pricedawn.model.status import SiteState, SiteStatus
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS, SITES, SWITCHES
from pricedawn.store.tables.pages import SITEMAPS


def all_paused(store: Store) -> bool:
    """Tell whether the user has paused the whole crawl."""
    switch = store.get(SWITCHES, CONTROL, PAUSE_ALL)
    return bool(switch and switch.on)


def is_site_paused(store: Store, site_key: str) -> bool:
    """Tell whether the user has paused this site, or the whole crawl, as of this moment."""
    record = store.get(SITES, CONTROL, site_key)
    return all_paused(store) or bool(record and record.paused)


def set_paused(context: Context, paused: bool, name: str | None = None) -> None:
    """Pause or resume one site, or the whole crawl. Resuming the whole leaves a site that was paused by name."""
    if name is None:
        context.store.update(SWITCHES, CONTROL, PAUSE_ALL, lambda _: Switch(PAUSE_ALL, paused))
    else:
        change_site(
            context.store,
            find_site(context, name),
            lambda record: replace(record, paused=paused, set_aside=record.set_aside and paused),
        )


def set_aside(context: Context, name: str) -> None:
    """Stop visiting a site and warning of it, until it is resumed."""
    change_site(context.store, find_site(context, name), lambda record: replace(record, paused=True, set_aside=True))


def ask_for_reread(context: Context, name: str) -> None:
    """Have the next crawl read the site's sitemaps and all of its pages in full."""
    site = find_site(context, name)
    sitemaps = context.store.query(SITEMAPS, site.key)
    context.store.put(SITEMAPS, [replace(file, validators=None, read_on=date.min) for file in sitemaps])
    change_site(context.store, site, lambda record: replace(record, rereads_asked=record.rereads + 1))


def site_statuses(context: Context) -> list[SiteStatus]:
    """Give the status of each configured site."""
    paces = {
        record.host: believable(record.pace, context.clock.now()) for record in context.store.query(HOSTS, CONTROL)
    }
    crawl_paused = all_paused(context.store)
    delays = host_delays(context.settings)
    statuses = []
    for site in load_sites(context):
        host = site.scope.host
        status = _status(context, site, pace=paces.get(host, Pace()), delay=delays[host], crawl_paused=crawl_paused)
        is_resting = bool(status.next_visit or site.rests_until(context.today))
        statuses.append(replace(status, coverage=coverage_of(site.record, context.today, is_resting=is_resting)))
    return statuses


def _status(context: Context, site: Site, *, pace: Pace, delay: float, crawl_paused: bool) -> SiteStatus:
    today = context.today
    host_paused = is_paused(pace, context.clock.now())
    comes_back = next_visit(site.record)
    if comes_back and comes_back <= today:
        comes_back = None
    last_night = site.record.night
    tonight = last_night if last_night and last_night.day >= today else None

    if crawl_paused or site.record.paused:
        state = SiteState.PAUSED
    elif comes_back:  # a shop that we leave alone keeps the state in which it refused us
        state = _state_of(last_night, host_paused)
    else:
        state = _state_of(tonight, host_paused)

    status = SiteStatus(
        name=site.name,
        url=site.settings.url,
        role=site.settings.role,
        state=state,
        platform=site.record.platform,
        delay=gap(pace, delay),
        paused_until=pace.paused_until if host_paused else None,
        last_read_at=site.record.last_read_at,
        hold=hold_on(site.record, today),
        refused_nights=refused_nights(site.record),
        next_visit=comes_back,
        is_price_list=bool(site.settings.price_list),
        unseen_variants=site.record.unseen_variants,
    )
    if not are_believed(site.record.card_trust, today):
        status = replace(status, cards_problem=site.record.card_trust.lost_because)
    if tonight:
        return _with_counts(status, tonight)
    rests_until = site.rests_until(today)
    if last_night and rests_until and state is SiteState.WAITING:
        last_state = last_night.stop or SiteState.DONE
        return replace(status, state=last_state, detail=last_night.detail, rests_until=rests_until)
    return status


def _state_of(night: Night | None, host_paused: bool) -> SiteState:
    if night and night.phase is Phase.OVER:
        return night.stop or SiteState.DONE
    if host_paused or (night and night.refusals_in_a_row):
        return SiteState.RATE_LIMITED
    if night:
        return SiteState.UNFINISHED
    return SiteState.WAITING


def _with_counts(status: SiteStatus, night: Night) -> SiteStatus:
    return replace(
        status,
        detail=night.detail,
        day=night.day,
        list_problem=night.list_problem,
        listed=night.listed,
        forbidden=night.forbidden,
        due=night.due,
        read=night.read,
        failures=night.failures,
        failed_sitemaps=night.failed_sitemaps,
        offers=night.offers,
        requests=night.requests,
        refusals=night.refusals,
        version_note=night.version_note,
        category_pages=night.cards.requests,
        forbidden_category_pages=night.cards.forbidden,
        confirmed_by_cards=night.cards.confirmed,
    )

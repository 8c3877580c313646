"""Show and change the control rows."""

from dataclasses import replace

from pricedawn.fetch.pace import gap
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.refusals import next_visit, refused_nights
from pricedawn.jobs.offers.health import hold_on
from pricedawn.jobs.sites import Site, change_site, find_site, host_delays, load_sites
from pricedawn.model.host import Pace
from pricedawn.model.site import PAUSE_ALL, Night, Phase, Switch
from pricedawn.model.status import SiteState, SiteStatus
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS, SWITCHES


def all_paused(store: Store) -> bool:
    switch = store.get(SWITCHES, CONTROL, PAUSE_ALL)
    return bool(switch and switch.on)


def set_paused(context: Context, paused: bool, name: str | None = None) -> None:
    """Pause or resume one site, or the whole crawl. Resuming the whole leaves a site that was paused by name."""
    if name is None:
        context.store.update(SWITCHES, CONTROL, PAUSE_ALL, lambda _: Switch(PAUSE_ALL, paused))
    else:
        change_site(context.store, find_site(context, name), lambda record: replace(record, paused=paused))


def site_statuses(context: Context) -> list[SiteStatus]:
    paces = {record.host: record.pace for record in context.store.query(HOSTS, CONTROL)}
    paused, delays = all_paused(context.store), host_delays(context.settings)
    statuses = []
    for site in load_sites(context):
        host = site.scope.host
        status = _status(context, site, pace=paces.get(host, Pace()), delay=delays[host], paused=paused)
        statuses.append(replace(status, read_in_full=read_in_full(status)))
    return statuses


def _status(context: Context, site: Site, pace: Pace, delay: float, paused: bool) -> SiteStatus:
    waiting = pace.paused_until is not None and pace.paused_until > context.clock.now()
    night = site.record.night
    tonight = night if night and night.day >= context.today else None
    comes_back = next_visit(site.record)
    resting = comes_back is not None and comes_back > context.today
    status = SiteStatus(
        name=site.name,
        url=site.settings.url,
        role=site.settings.role,
        state=_state(night if resting else tonight, paused or site.record.paused, waiting),
        platform=site.record.platform,
        delay=gap(pace, delay),
        paused_until=pace.paused_until if waiting else None,
        last_read_at=site.record.last_read_at,
        hold=hold_on(site.record, context.today),
        refused_nights=refused_nights(site.record),
        next_visit=comes_back if resting else None,
    )
    if night and (following := site.rests_until(context.today)) and status.state is SiteState.WAITING:
        return replace(status, state=night.stop or SiteState.DONE, detail=night.detail, rests_until=following)
    if not tonight:
        return status
    return replace(
        status,
        detail=tonight.detail,
        day=tonight.day,
        list_problem=tonight.list_problem,
        listed=tonight.listed,
        forbidden=tonight.forbidden,
        due=tonight.due,
        read=tonight.read,
        failures=tonight.failures,
        failed_sitemaps=tonight.failed_sitemaps,
        offers=tonight.offers,
        requests=tonight.requests,
        refusals=tonight.refusals,
    )


def _state(night: Night | None, paused: bool, waiting: bool) -> SiteState:
    if paused:
        return SiteState.PAUSED
    if night and night.phase is Phase.OVER:
        return night.stop or SiteState.DONE
    if waiting or (night and night.refusals_in_a_row):
        return SiteState.RATE_LIMITED
    return SiteState.UNFINISHED if night else SiteState.WAITING


def read_in_full(site: SiteStatus) -> bool:
    """Up to one page in ten may fail. "No such page" is an answer, unless it is most of what the shop said."""
    whole = site.state is SiteState.DONE and not site.failed_sitemaps and not site.hold
    gone = sum(site.failures.get(cause, 0) for cause in ("http_404", "http_410", "not_found"))
    return whole and (sum(site.failures.values()) - gone) * 10 <= site.due and gone * 2 <= site.due

"""Crawl a shard's hosts side by side, until they are done or the worker's time is up."""

import logging
import threading
from contextlib import closing, suppress
from dataclasses import replace

from pricedawn.fetch.errors import Refused, SiteStopped, own_fault
from pricedawn.fetch.guard import AddressGuard
from pricedawn.fetch.transport import Transport
from pricedawn.jobs.admin.status import all_paused
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.dispatch import Round, Shard, night_to_work_on
from pricedawn.jobs.crawl.leases import HostBusy, Leases
from pricedawn.jobs.crawl.phases import go_through_phases
from pricedawn.jobs.crawl.platform_pace import note_refusal
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.jobs.crawl.worker import Later, LeaseLost, Worker
from pricedawn.jobs.sites import Site, load_sites, without_future_dates
from pricedawn.language.problem import StoredProblem
from pricedawn.model.site import Phase
from pricedawn.model.status import TURNED_AWAY, SiteState
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import SITES

log = logging.getLogger(__name__)


def crawl_shard(context: Context, shard: Shard, worker: Worker) -> None:
    """Crawl the shard's sites, each in a thread of its own, so that one host's delay is another's turn.

    Only trouble with the store raises, and only once every site has ended.
    """
    if all_paused(context.store):
        return
    leases = Leases(context, worker)
    errors: list[Exception] = []

    def crawl(site: Site) -> None:
        try:
            with suppress(HostBusy, LeaseLost):
                _crawl_site(context, worker, site, leases=leases, round_=shard.round)
        except Exception as error:
            errors.append(error)

    sites = [site for site in load_sites(context) if site.scope.host in shard.hosts]
    threads = [threading.Thread(target=crawl, args=(site,), name=site.name, daemon=True) for site in sites]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]


def _crawl_site(context: Context, worker: Worker, site: Site, *, leases: Leases, round_: Round) -> None:
    """Take the site's host, and do as much of its night as we can."""
    guard = AddressGuard(context.settings.crawl.allow_private_addresses, worker.resolver)
    with leases.hold(site.scope.host) as host, closing(Transport(guard)) as transport:
        # Only under the lease is the record sure to be the last holder's final word.
        record = context.store.get(SITES, CONTROL, site.key) or site.record
        site = replace(site, record=without_future_dates(record, context))
        night = night_to_work_on(context.settings, site, round_)
        if not night:
            return
        night = replace(night, resume_at=None)
        visit = Visit(context, worker, site, night=night, leases=leases, host=host, transport=transport)
        _work(visit)
        visit.save()


def _work(visit: Visit) -> None:
    """Go through the phases, and note in the night why they ended or broke off."""
    try:
        go_through_phases(visit)
    except Later as later:
        visit.night = replace(visit.night, resume_at=later.at)
    except Refused:  # the host's own record says when to come back
        note_refusal(visit.context, visit.record.platform, visit.site.scope.host)
    except SiteStopped as stop:
        if stop.state in TURNED_AWAY:
            note_refusal(visit.context, visit.record.platform, visit.site.scope.host)
        _end_night(visit, stop.state, stop.problem)
    except (LeaseLost, StoreUnavailable):
        raise
    except Exception as error:  # one site never stops the others
        log.warning("%s: stopped by a fault of ours: %r", visit.site.name, error, exc_info=True)
        _end_night(visit, SiteState.CRASHED, own_fault(error))
    else:
        _end_night(visit, visit.night.stop, visit.night.detail)


def _end_night(visit: Visit, stop: SiteState | None, detail: StoredProblem | None) -> None:
    ended_at = visit.context.clock.now()
    visit.night = replace(visit.night, phase=Phase.OVER, stop=stop, detail=detail, ended_at=ended_at)

"""Say in a minute what a night would do at a shop. It keeps every manner of the crawl, and stores no offer."""

import json
import math
import re
import uuid
from contextlib import closing, suppress
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from pricedawn.fetch.errors import FetchFailed, Refused, SiteStopped
from pricedawn.fetch.guard import AddressGuard
from pricedawn.fetch.manners import Tally
from pricedawn.fetch.pace import gap, is_paused
from pricedawn.fetch.transport import Transport
from pricedawn.jobs.admin.status import all_paused
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.clients import make_client
from pricedawn.jobs.crawl.leases import HeldHost, HostBusy, Leases
from pricedawn.jobs.crawl.platform_client import PlatformClient
from pricedawn.jobs.crawl.platform_pace import note_refusal, platform_delay
from pricedawn.jobs.crawl.survey import Survey
from pricedawn.jobs.crawl.worker import Later, LeaseLost, Worker
from pricedawn.jobs.pricing.market import currencies_without_rate
from pricedawn.jobs.sites import load_sites
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.address import Scope, host_of
from pricedawn.model.host import Lease
from pricedawn.model.probe import BUSY, OK, Probe
from pricedawn.model.status import TURNED_AWAY, SiteState
from pricedawn.settings.site import SiteSettings
from pricedawn.text.urls import clean_url

PROBE_TIME = timedelta(seconds=55)
_LEASE_MARGIN = timedelta(minutes=3)
_HOST = re.compile(r"[\w\[\]:-]*[.:][\w.\[\]:-]+")  # it has a dot or a port, so it is no mistyped site's name
_SHOP_SUBDOMAIN = re.compile(r"^(shop|store|tienda|loja)\.(?=.+\.)")
_SITE_NAME = re.compile(r"[a-z][\w-]*", re.ASCII)
_MAX_NAME_LENGTH = 50
_JSON_NAMES = {"site_name": "site"}


def probe_worker(context: Context, owner: str | None = None) -> Worker:
    """Make a worker that starts no request after a probe's time is up."""
    deadline = context.clock.now() + PROBE_TIME
    lease = Lease(owner or f"probe/{uuid.uuid4().hex}", deadline + _LEASE_MARGIN)
    return Worker(lease=lease, deadline=deadline, poll_seconds=2)


def probe(context: Context, url: str, worker: Worker | None = None) -> dict[str, Any]:
    """Probe a shop by its address or a site's name, and give the fields of `Probe` as JSON. Raises UserError."""
    site_name, site = _find_site(context, url.strip())
    result = Probe(url=site.url, site_name=site_name)
    _check_may_visit(context, result)
    if result.outcome == OK:
        _visit(context, site, result, worker=worker or probe_worker(context))
        result.site_name = site_name or _site_name_at(context, result.url)  # a product's address has become its shop's
    if result.outcome == OK and not result.site_name:
        result.settings_line = _settings_line(context, result.url)
    return _as_json(result)


def _find_site(context: Context, text: str) -> tuple[str | None, SiteSettings]:
    """Give the name and settings of the site that the user means. A new shop has no name, and only its address."""
    sites = context.settings.sites
    if text in sites:
        if sites[text].price_list:
            raise UserError(Problem.of("probe.price_list", name=text))
        return text, sites[text]
    url = clean_url(text if "://" in text else f"https://{text}")
    if not url or not _HOST.fullmatch(host_of(url)):
        raise UserError(Problem.of("probe.not_an_address", text=text))
    site_name = _site_name_at(context, url)
    if site_name:
        return site_name, sites[site_name]
    return None, SiteSettings(url=url.partition("?")[0])


def _site_name_at(context: Context, url: str) -> str | None:
    for site_name, site in context.settings.sites.items():
        if Scope.of(site.url) == Scope.of(url):
            return site_name
    return None


def _check_may_visit(context: Context, result: Probe) -> None:
    """End the probe if the crawl is paused, or if the shop has turned us away today."""
    records = [site.record for site in load_sites(context) if site.scope.host == host_of(result.url)]
    if all_paused(context.store) or any(record.paused for record in records):
        _end(result, SiteState.PAUSED.value, Problem.of("probe.paused"))
        return
    for record in records:
        night = record.night
        if night and night.day == context.today and night.stop and night.stop in TURNED_AWAY:
            _end(result, night.stop.value, Problem.of("probe.earlier_today", cause=night.detail))
            return


def _visit(context: Context, site: SiteSettings, result: Probe, *, worker: Worker) -> None:
    """Take the host's lease and survey the shop, unless a crawl has the lease."""
    leases = Leases(context, worker)
    try:
        with leases.hold(host_of(site.url)) as host:
            survey = _survey(context, site, result, worker=worker, leases=leases, host=host)
            _heed_refusal(context, result, host)
            survey.sum_up()
            _add_needs(context, result, survey=survey, host=host)
    except (HostBusy, LeaseLost):
        _end(result, BUSY, Problem.of("probe.busy"))


def _survey(
    context: Context, site: SiteSettings, result: Probe, *, worker: Worker, leases: Leases, host: HeldHost
) -> Survey:
    """Run a survey with a client like a night's, until it is done or something stops it."""
    delay_in_settings = host.setting
    tally = Tally()

    def checkpoint() -> None:
        if worker.stop.is_set() or context.clock.now() >= worker.deadline:
            raise Later
        host.verify()
        host.setting = platform_delay(context, result.platform, delay_in_settings)

    guard = AddressGuard(context.settings.crawl.allow_private_addresses, worker.resolver)
    with closing(Transport(guard)) as transport:
        client = make_client(
            context,
            worker,
            home=host_of(site.url),
            leases=leases,
            transport=transport,
            checkpoint=checkpoint,
            tally=tally,
        )
        survey = Survey(PlatformClient(context, site, client), result)
        try:
            with suppress(Refused):  # the host's own record says for how long
                survey.run()
        except SiteStopped as stop:
            _end(result, stop.state.value, stop.problem)
        except FetchFailed as error:
            _end(result, SiteState.UNREACHABLE.value, error.problem)
        except Later:
            if not survey.listings:
                _end(result, SiteState.UNFINISHED.value, Problem.of("probe.too_slow"))
    result.requests = tally.requests
    return survey


def _heed_refusal(context: Context, result: Probe, host: HeldHost) -> None:
    """Report a pause that the shop asked for, and count a refusal of this probe against its platform."""
    if is_paused(host.pace, context.clock.now()):
        until = f"{host.pace.paused_until:%Y-%m-%d %H:%M}"
        _end(result, SiteState.RATE_LIMITED.value, Problem.of("probe.left_alone", until=until))
    if result.requests and result.outcome in TURNED_AWAY:
        note_refusal(context, result.platform, host_of(result.url))


def _add_needs(context: Context, result: Probe, *, survey: Survey, host: HeldHost) -> None:
    """Add what reading the shop would need: exchange rates, and nights at its pace."""
    currencies = {listing.currency for listing in survey.listings if listing.currency}
    result.rates_needed = currencies_without_rate(context, currencies)
    result.delay = round(gap(host.pace, host.setting), 2)
    if result.full_pass_requests:
        minutes = result.full_pass_requests * (result.delay + host.pace.response_time) / 60
        result.full_pass_nights = max(1, math.ceil(minutes / context.settings.crawl.max_minutes))


def _end(result: Probe, outcome: str, detail: StoredProblem) -> None:
    result.outcome = outcome
    result.detail = detail


def _settings_line(context: Context, url: str) -> str:
    """Make the line to paste under [sites], with a name from the shop's host that no site has yet."""
    label = _SHOP_SUBDOMAIN.sub("", host_of(url)).partition(".")[0]
    if not _SITE_NAME.fullmatch(label):
        label = "shop"
    label = label[:_MAX_NAME_LENGTH]
    site_name = label
    number = 1
    while site_name in context.settings.sites:
        number += 1
        site_name = f"{label}-{number}"
    return f"{site_name} = {json.dumps(url.rstrip('/'))}"


def _as_json(result: Probe) -> dict[str, Any]:
    """Give the result's fields, with its problems in English."""
    record = {_JSON_NAMES.get(name, name): value for name, value in asdict(result).items()}
    if result.detail:
        record["detail"] = str(result.detail)
    if result.list_problem:
        record["list_problem"] = str(result.list_problem)
    return record

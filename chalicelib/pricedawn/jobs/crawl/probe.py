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
from pricedawn.fetch.pace import gap
from pricedawn.fetch.transport import Transport
from pricedawn.fetch.turns import Tally
from pricedawn.jobs.admin.status import all_paused
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.clients import make_client
from pricedawn.jobs.crawl.leases import HeldHost, HostBusy, Leases
from pricedawn.jobs.crawl.platform_client import PlatformClient
from pricedawn.jobs.crawl.platform_pace import note_refusal, platform_delay
from pricedawn.jobs.crawl.survey import Survey
from pricedawn.jobs.crawl.worker import Later, LeaseLost, Worker
from pricedawn.jobs.sites import load_sites
from pricedawn.language.errors import UserError
from pricedawn.model.address import Scope, host_of
from pricedawn.model.host import Lease
from pricedawn.model.platform import Platform
from pricedawn.model.probe import Probe
from pricedawn.model.status import TURNED_AWAY, SiteState
from pricedawn.settings.site import SiteSettings
from pricedawn.text.urls import clean_url

PROBE_TIME = timedelta(seconds=55)
_LEASE_MARGIN = timedelta(minutes=3)


def probe_worker(context: Context, owner: str | None = None) -> Worker:
    deadline = context.clock.now() + PROBE_TIME
    lease = Lease(owner or f"probe/{uuid.uuid4().hex}", deadline + _LEASE_MARGIN)
    return Worker(lease=lease, deadline=deadline, poll_seconds=2)


def probe(context: Context, url: str, worker: Worker | None = None) -> dict[str, Any]:
    """The fields of `Probe`, ready for JSON. `url` may also be a site's name. Raises UserError if it is neither."""
    name, site = _site(context, url)
    result, worker = Probe(url=site.url, site=name), worker or probe_worker(context)
    leases = Leases(context, worker)
    if held_back := _held_back(context, host_of(site.url)):
        result.outcome, result.detail = held_back
        return asdict(result)
    try:
        with leases.hold(host_of(site.url)) as host:
            _look(context, worker, leases, host, site, result)
    except (HostBusy, LeaseLost):
        result.outcome, result.detail = "busy", "a crawl is at this shop now"
    result.site = name or _name_of(context, result.url)
    if result.outcome == "ok" and not result.site:
        result.settings_line = _settings_line(context, result.url)
    return asdict(result)


def _site(context: Context, text: str) -> tuple[str | None, SiteSettings]:
    sites, text = context.settings.sites, text.strip()
    if text in sites and sites[text].price_list:
        raise UserError(
            f'"{text}" is a price list, so there is no shop to probe. `pricedawn status` says how it was read.'
        )
    if text in sites:
        return text, sites[text]
    url = clean_url(text if "://" in text else f"https://{text}")
    if not url or not re.fullmatch(r"[\w\[\]:-]*[.:][\w.\[\]:-]+", host_of(url)):
        raise UserError(f'"{text}" is no web address. Write one such as https://shop.example')
    name = _name_of(context, url)
    return name, sites[name] if name else SiteSettings(url=url.partition("?")[0])


def _name_of(context: Context, url: str) -> str | None:
    return next((name for name, site in context.settings.sites.items() if Scope.of(site.url) == Scope.of(url)), None)


def _held_back(context: Context, host: str) -> tuple[str, str] | None:
    records = [site.record for site in load_sites(context) if site.scope.host == host]
    if all_paused(context.store) or any(record.paused for record in records):
        return SiteState.PAUSED.value, "the crawl is paused"
    for night in (record.night for record in records):
        if night and night.day >= context.today and night.stop and night.stop in TURNED_AWAY:
            return night.stop.value, f"earlier today: {night.detail}"
    return None


def _look(context: Context, worker: Worker, leases: Leases, host: HeldHost, site: SiteSettings, result: Probe) -> None:
    home, setting, tally = host_of(site.url), host.setting, Tally()

    def platform() -> Platform | None:
        return Platform(result.platform) if result.platform else None

    def checkpoint() -> None:
        if worker.stop.is_set() or context.clock.now() >= worker.deadline:
            raise Later
        host.verify()
        host.setting = platform_delay(context, platform(), setting)

    with closing(Transport(AddressGuard(context.settings.crawl.allow_private_addresses, worker.resolver))) as transport:
        client = make_client(
            context, worker, home=home, leases=leases, transport=transport, checkpoint=checkpoint, tally=tally
        )
        survey = Survey(PlatformClient(context, site, client), result)
        _run(survey, result)
    if (until := host.pace.paused_until) and until > context.clock.now():
        result.outcome, result.detail = SiteState.RATE_LIMITED.value, f"left alone until {until:%Y-%m-%d %H:%M} UTC"
    if tally.requests and result.outcome in TURNED_AWAY:
        note_refusal(context, platform(), home)
    survey.sum_up()
    settings = context.settings
    currencies = {each.currency for each in survey.listings if each.currency}
    result.rates_needed = sorted(currencies - {settings.shop.currency, *settings.rates})
    result.requests, result.delay = tally.requests, round(gap(host.pace, host.setting), 2)
    if result.full_pass_requests:
        seconds = result.full_pass_requests * (result.delay + host.pace.response_time)
        result.full_pass_nights = max(1, math.ceil(seconds / 60 / context.settings.crawl.max_minutes))


def _run(survey: Survey, result: Probe) -> None:
    try:
        with suppress(Refused):
            survey.run()
    except SiteStopped as stop:
        result.outcome, result.detail = stop.state.value, str(stop)
    except FetchFailed as error:
        result.outcome, result.detail = SiteState.UNREACHABLE.value, str(error)
    except Later:
        if not survey.listings:
            result.outcome, result.detail = SiteState.UNFINISHED.value, "at its pace, a minute shows no offer"


def _settings_line(context: Context, url: str) -> str:
    label = re.sub(r"^(shop|store|tienda|loja)\.(?=.+\.)", "", host_of(url)).partition(".")[0]
    base = label[:50] if re.fullmatch(r"[a-z][\w-]*", label, re.ASCII) else "shop"
    names = (base, *(f"{base}-{number}" for number in range(2, len(context.settings.sites) + 3)))
    return f"{next(name for name in names if name not in context.settings.sites)} = {json.dumps(url.rstrip('/'))}"

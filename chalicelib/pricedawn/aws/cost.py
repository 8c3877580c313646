"""A month's bill, from each site's last night. It needs no AWS library, so that a folder can ask before it moves."""

from dataclasses import dataclass
from decimal import Decimal

from pricedawn.aws import prices
from pricedawn.aws.prices import Usage
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.dispatch import MAX_HOSTS_A_SHARD
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS

_NIGHTS = 30
_MINUTES = _NIGHTS * 24 * 60
SHARD_SECONDS = 780
_USUAL_ANSWER_SECONDS = 0.2

# Units, as benchmarks/aws_cost.py counts them for pages that are sent in full.
_WRITES_A_PAGE, _WRITES_AN_OFFER, _WRITES_A_SITE = 1.1, 2, 8
_READS_A_PAGE, _READS_AN_OFFER, _READS_A_SITE = 1.4, 5, 24

# Allowances, not measured on AWS.
_DISPATCHER_GB_SECONDS = 0.25
_DISPATCHER_READS, _DISPATCHER_READS_A_SITE = 12, 2
_JOB_GB, _MATCHING_SECONDS_A_SITE, _MORNING_SECONDS, _SECONDS_AN_OFFER = 3, 10, 60, 0.002
_PRICE_POINT_GB = 300 / 2**30
_IDLE_POLLS = 3 * 5 * 3 * _MINUTES  # three queues, each with five pollers that wait 20 seconds
_MONITORING = 13 * prices.ALARM_MONTH + 8 * prices.METRIC_MONTH + prices.SECRET_MONTH


@dataclass(frozen=True)
class Month:
    parts: dict[str, Decimal]
    requests: float
    prices: float
    assumed: list[str]  # the sites with no night to go by

    @property
    def total(self) -> Decimal:
        return sum(self.parts.values(), Decimal(0))


@dataclass(frozen=True)
class _Load:
    """A site's average night."""

    host: str
    requests: float
    offers: float
    seconds: float


def estimate_month(context: Context, assumed_pages: int, memory_mib: int) -> Month:
    sites = [site for site in load_sites(context) if not site.record.paused]
    delays = {status.name: status.delay for status in site_statuses(context)}
    answers = {record.host: record.pace.response_time for record in context.store.query(HOSTS, CONTROL)}
    window = context.settings.crawl.max_minutes * 60
    loads = [
        _load(site, assumed_pages, delays[site.name] + (answers.get(site.scope.host) or _USUAL_ANSWER_SECONDS), window)
        for site in sites
    ]
    requests, offers = (_NIGHTS * sum(getattr(load, name) for load in loads) for name in ("requests", "offers"))
    visits, seconds = _NIGHTS * len(sites), _NIGHTS * _fetcher_seconds(loads)
    job_seconds = visits * _MATCHING_SECONDS_A_SITE + _NIGHTS * _MORNING_SECONDS + offers * _SECONDS_AN_OFFER
    pages = _NIGHTS * sum(max(load.requests, load.offers) for load in loads)  # a list's products have a page's row each
    store = Usage(
        writes=pages * _WRITES_A_PAGE + offers * _WRITES_AN_OFFER + visits * _WRITES_A_SITE,
        reads=pages * _READS_A_PAGE + offers * _READS_AN_OFFER + visits * _READS_A_SITE,
    )
    dispatcher = Usage(
        gb_seconds=_MINUTES * _DISPATCHER_GB_SECONDS,
        reads=_MINUTES * (_DISPATCHER_READS + _DISPATCHER_READS_A_SITE * len(sites)),
        file_reads=_MINUTES * 4,
    )
    parts = {
        "Fetchers": Usage(gb_seconds=seconds * memory_mib / 1024, messages=seconds / SHARD_SECONDS).dollars,
        "Their reads and writes": store.dollars,
        "Keeping one more month of prices": Decimal(offers * _PRICE_POINT_GB) * prices.STORED_GB_MONTH,
        "Matching and the morning": Usage(gb_seconds=job_seconds * _JOB_GB, reads=offers * 1.5).dollars,
        "The dispatcher and idle queues": dispatcher.dollars + _IDLE_POLLS * prices.QUEUE_REQUEST,
        "Alarms, metrics and a secret": _MONITORING,
    }
    return Month(parts, requests, offers, [site.name for site in sites if not site.record.night])


def _load(site: Site, assumed_pages: int, seconds_a_request: float, window: float) -> _Load:
    night, schedule = site.record.night, site.settings.schedule
    share = len(schedule.weekdays) / 7 if schedule.weekdays else 1 / schedule.every
    guess = min(assumed_pages, window / seconds_a_request)
    requests, offers = (night.requests, night.offers) if night else (0 if site.settings.price_list else guess, guess)
    return _Load(site.scope.host, requests * share, offers * share, requests * share * seconds_a_request)


def _fetcher_seconds(loads: list[_Load]) -> float:
    """A shard lasts as long as its slowest host, and hosts that have work left are dealt together again."""
    by_host: dict[str, float] = {}
    for load in loads:
        by_host[load.host] = by_host.get(load.host, 0) + load.seconds
    return sum(sorted(by_host.values(), reverse=True)[::MAX_HOSTS_A_SHARD])

"""A month's bill, from each site's last night. It needs no AWS library, so that a folder can ask before it moves."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.aws import prices
from pricedawn.aws.prices import Usage
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.dispatch import MAX_HOSTS_A_SHARD
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.jobs.watch.forecast import checks_a_day, daytime_requests_a_day
from pricedawn.model.schedule import Schedule
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HOSTS

SHARD_SECONDS = 780  # a fetcher's 15 minutes, less its time to wind up
_NIGHTS_A_MONTH = 30
_MINUTES_A_MONTH = _NIGHTS_A_MONTH * 24 * 60
_USUAL_ANSWER_SECONDS = 0.2

# DynamoDB units, as benchmarks/aws_cost.py counts them for nightly pages and for a list's later nights.
_WRITES_A_REQUEST = 0.1
_WRITES_AN_OFFER = 1
_WRITES_A_LISTED_PRODUCT = 1  # the row of its page
_WRITES_A_SITE = 9
_READS_AN_OFFER = 3.9
_MORE_READS_A_LISTED_PRODUCT = 3  # its aliases
_READS_A_SITE = 40

# Allowances, not measured on AWS.
_DISPATCHER_GB_SECONDS = 0.25
_DISPATCHER_READS = 12
_DISPATCHER_READS_A_SITE = 2
_DISPATCHER_FILE_READS = 4
_JOB_GB = 3
_JOB_READS_AN_OFFER = 1.5
_JOB_SECONDS_AN_OFFER = 0.002
_MATCHING_SECONDS_A_SITE = 10
_MORNING_SECONDS = 60
_SPELL_GB = 170 / 2**30  # at worst, each sighting begins a spell
_CHECK_SECONDS = 20
_CHECK_READS_AN_OFFER = 0.2
_WRITES_A_DAYTIME_PAGE = 4
_READS_A_DAYTIME_PAGE = 8
_IDLE_POLLS = 3 * 5 * 3 * _MINUTES_A_MONTH  # three queues, each with five pollers that ask three times a minute
_MONITORING = 14 * prices.ALARM_MONTH + 9 * prices.METRIC_MONTH + 2 * prices.SECRET_MONTH


@dataclass(frozen=True, kw_only=True)
class MonthlyBill:
    parts: dict[str, Decimal]  # in US dollars
    requests: float
    prices: float
    daytime_requests: float = 0  # among `requests`
    assumed: list[str]  # the names of the sites with no night to go by

    @property
    def total(self) -> Decimal:
        return sum(self.parts.values(), Decimal(0))


@dataclass(frozen=True, kw_only=True)
class _SiteMonth:
    """The crawling of one site in a month."""

    host: str
    requests: float
    offers: float
    listed_products: float  # read from a platform's list
    seconds: float


def estimate_month(context: Context, assumed_pages: int, memory_mib: int) -> MonthlyBill:
    """Estimate the bill. A site that has had no night yet is taken to have `assumed_pages` a night."""
    sites = [site for site in load_sites(context) if not site.record.paused]
    months = _site_months(context, sites, assumed_pages)
    offers = sum(month.offers for month in months)
    daytime = _daytime_months(context, sites)
    parts = {
        "Fetchers": _fetchers(months, memory_mib).dollars,
        "Their reads and writes": _fetchers_table_use(months).dollars,
        "Keeping one more month of prices": Decimal(offers * _SPELL_GB) * prices.STORED_GB_MONTH,
        "Matching and the morning": _matching_and_morning(len(sites), offers).dollars,
        "The dispatcher and idle queues": _dispatcher(len(sites)).dollars + _IDLE_POLLS * prices.QUEUE_REQUEST,
        "Alarms, metrics and secrets": _MONITORING,
    }
    if daytime:
        parts["Daytime reads"] = _daytime_reads(context, daytime, memory_mib)
    return MonthlyBill(
        parts=parts,
        requests=sum(month.requests for month in (*months, *daytime)),
        daytime_requests=sum(month.requests for month in daytime),
        prices=offers,
        assumed=[site.name for site in sites if not site.record.night],
    )


def _site_months(context: Context, sites: list[Site], assumed_pages: int) -> list[_SiteMonth]:
    paces = _seconds_a_request(context, sites)
    window_seconds = context.settings.crawl.max_minutes * 60
    months = []
    for site in sites:
        seconds_a_request = paces[site.key]
        guessed_pages = min(assumed_pages, window_seconds / seconds_a_request)
        months.append(_site_month(site, guessed_pages, seconds_a_request))
    return months


def _seconds_a_request(context: Context, sites: list[Site]) -> dict[str, float]:
    delays = {status.name: status.delay for status in site_statuses(context)}
    answer_seconds = {record.host: record.pace.response_time for record in context.store.query(HOSTS, CONTROL)}
    return {
        site.key: delays[site.name] + (answer_seconds.get(site.scope.host) or _USUAL_ANSWER_SECONDS) for site in sites
    }


def _daytime_months(context: Context, sites: list[Site]) -> list[_SiteMonth]:
    """Give the daytime reads of each watched site. It has them only on the days of its nights."""
    requests_a_day = daytime_requests_a_day(context)
    paces = _seconds_a_request(context, sites)
    months = []
    for site in sites:
        if site.key in requests_a_day:
            requests = requests_a_day[site.key] * _nights_a_month(site.settings.schedule)
            seconds = requests * paces[site.key]
            months.append(
                _SiteMonth(host=site.scope.host, requests=requests, offers=requests, listed_products=0, seconds=seconds)
            )
    return months


def _daytime_reads(context: Context, months: list[_SiteMonth], memory_mib: int) -> Decimal:
    """Price the fetchers' time and their table use, and the two jobs that begin and end each check."""
    pages = sum(month.requests for month in months)
    checks = _NIGHTS_A_MONTH * sum(checks_a_day(context).values())
    offers_a_night = sum(site.record.night.offers for site in load_sites(context) if site.record.night)
    table_and_jobs = Usage(
        writes=pages * _WRITES_A_DAYTIME_PAGE,
        reads=pages * _READS_A_DAYTIME_PAGE + checks * offers_a_night * _CHECK_READS_AN_OFFER,
        gb_seconds=checks * _CHECK_SECONDS * _JOB_GB,
    )
    return _fetchers(months, memory_mib).dollars + table_and_jobs.dollars


def _site_month(site: Site, guessed_pages: float, seconds_a_request: float) -> _SiteMonth:
    requests = guessed_pages
    offers = guessed_pages
    listed_products = 0
    if site.record.night:
        requests = site.record.night.requests
        offers = site.record.night.offers
        if site.record.list_read_on == site.record.night.day:
            listed_products = site.record.night.listed
    elif site.settings.price_list:
        requests = 0
    nights = _nights_a_month(site.settings.schedule)
    return _SiteMonth(
        host=site.scope.host,
        requests=requests * nights,
        offers=offers * nights,
        listed_products=listed_products * nights,
        seconds=requests * nights * seconds_a_request,
    )


def _nights_a_month(schedule: Schedule) -> float:
    if schedule.weekdays:
        return _NIGHTS_A_MONTH * len(schedule.weekdays) / 7
    return _NIGHTS_A_MONTH / schedule.every


def _fetchers(months: list[_SiteMonth], memory_mib: int) -> Usage:
    """Add up the shards' time. Hosts with work left are dealt together, and a shard lasts as long as its slowest."""
    seconds_by_host: defaultdict[str, float] = defaultdict(float)
    for month in months:
        seconds_by_host[month.host] += month.seconds
    slowest_first = sorted(seconds_by_host.values(), reverse=True)
    seconds = sum(slowest_first[::MAX_HOSTS_A_SHARD])
    return Usage(gb_seconds=seconds * memory_mib / 1024, messages=seconds / SHARD_SECONDS)


def _fetchers_table_use(months: list[_SiteMonth]) -> Usage:
    requests = sum(month.requests for month in months)
    offers = sum(month.offers for month in months)
    listed = sum(month.listed_products for month in months)
    visits = _NIGHTS_A_MONTH * len(months)
    offer_writes = offers * _WRITES_AN_OFFER + listed * _WRITES_A_LISTED_PRODUCT
    return Usage(
        writes=offer_writes + requests * _WRITES_A_REQUEST + visits * _WRITES_A_SITE,
        reads=offers * _READS_AN_OFFER + listed * _MORE_READS_A_LISTED_PRODUCT + visits * _READS_A_SITE,
    )


def _matching_and_morning(site_count: int, offers: float) -> Usage:
    seconds_a_night = site_count * _MATCHING_SECONDS_A_SITE + _MORNING_SECONDS
    seconds = _NIGHTS_A_MONTH * seconds_a_night + offers * _JOB_SECONDS_AN_OFFER
    return Usage(gb_seconds=seconds * _JOB_GB, reads=offers * _JOB_READS_AN_OFFER)


def _dispatcher(site_count: int) -> Usage:
    return Usage(
        gb_seconds=_MINUTES_A_MONTH * _DISPATCHER_GB_SECONDS,
        reads=_MINUTES_A_MONTH * (_DISPATCHER_READS + _DISPATCHER_READS_A_SITE * site_count),
        file_reads=_MINUTES_A_MONTH * _DISPATCHER_FILE_READS,
    )

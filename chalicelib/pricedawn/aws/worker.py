"""The worker: the jobs between the crawl and the morning. `tasks.py` says when each is due."""

import hashlib
import logging
from collections.abc import Callable
from typing import Any

import msgspec

from pricedawn.aws.consumer import ClaimedJob, consume
from pricedawn.aws.tasks import CATALOG, PRICE_LISTS, TAUGHT
from pricedawn.aws.tickets import JobOutcome
from pricedawn.jobs.buying.demand import refresh_demand
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.matching.all_sites import match_site
from pricedawn.jobs.matching.one_site import market_knowledge, records_of
from pricedawn.jobs.matching.rerank import rerank
from pricedawn.jobs.matching.suppliers import match_suppliers
from pricedawn.jobs.offers.price_lists import read_price_lists
from pricedawn.jobs.sites import load_sites
from pricedawn.language.errors import UserError
from pricedawn.model.clock import Clock
from pricedawn.store.protocol import StoreUnavailable

log = logging.getLogger(__name__)


def handle(event: dict[str, Any], invocation: Any, clock: Clock | None = None) -> dict[str, Any]:
    return consume("work", lambda turn: _JOBS[turn.ticket.name.partition(":")[0]](turn), event, invocation, clock)


def _read_catalog(turn: ClaimedJob) -> JobOutcome:
    """Its result changes with the products, which has every site matched again."""
    context = turn.deployment.context
    try:
        catalog = load_catalog(context)
    except StoreUnavailable:
        raise
    except UserError as error:
        log.warning("%s", error)
        not_crawled_yet = context.settings.shop.catalog.startswith("site:")
        return JobOutcome(problem=None if not_crawled_yet else str(error))
    if catalog.fallback:
        log.warning("%s The last good catalogue stays in use.", catalog.fallback)
    products = hashlib.sha256(msgspec.msgpack.encode(catalog.products, enc_hook=str)).hexdigest()[:16]
    return JobOutcome(result=products, problem=catalog.fallback)


def _read_price_lists(turn: ClaimedJob) -> JobOutcome:
    return JobOutcome(finished=read_price_lists(turn.deployment.context, turn.deadline))


def _match(turn: ClaimedJob) -> JobOutcome:
    context, key = turn.deployment.context, turn.ticket.name.partition(":")[2]
    if not (site := next((site for site in load_sites(context) if site.key == key), None)):
        return JobOutcome()
    products, before = load_catalog(context).products, _known_of_market(context)
    finished = match_site(context, site, products, turn.deadline)
    return JobOutcome(finished=finished, result=None if _known_of_market(context) == before else TAUGHT)


def _known_of_market(context: Context) -> object:
    knowledge = market_knowledge(context, records_of(context))
    return knowledge.threshold, knowledge.aliases


def _rerank(turn: ClaimedJob) -> JobOutcome:
    context = turn.deployment.context
    rerank(context, load_catalog(context).products, turn.deadline)
    return JobOutcome()


def _match_suppliers(turn: ClaimedJob) -> JobOutcome:
    """The morning would do this itself, but has only a few minutes for it."""
    context = turn.deployment.context
    return JobOutcome(finished=not match_suppliers(context, load_catalog(context).products, turn.deadline).unfinished)


def _refresh_demand(turn: ClaimedJob) -> JobOutcome:
    refresh_demand(turn.deployment.context)
    return JobOutcome()


_JOBS: dict[str, Callable[[ClaimedJob], JobOutcome]] = {
    CATALOG: _read_catalog,
    PRICE_LISTS: _read_price_lists,
    "match": _match,
    "rematch": _match,
    "rerank": _rerank,
    "suppliers": _match_suppliers,
    "demand": _refresh_demand,
}

"""The worker: the jobs between the crawl and the morning. `tasks.py` says when each is due."""

import hashlib
import logging
from collections.abc import Callable
from typing import Any

import msgspec

from pricedawn.aws.consumer import Turn, consume
from pricedawn.aws.tasks import CATALOG, PRICE_LISTS, TAUGHT
from pricedawn.aws.tickets import Outcome
from pricedawn.jobs.catalog import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.demand import refresh_demand
from pricedawn.jobs.match import match_site
from pricedawn.jobs.match_site import market_knowledge, records_of
from pricedawn.jobs.price_lists import read_price_lists
from pricedawn.jobs.rerank import rerank
from pricedawn.jobs.sites import load_sites
from pricedawn.jobs.supplier_matching import match_suppliers
from pricedawn.model.clock import Clock
from pricedawn.model.errors import UserError
from pricedawn.store.protocol import StoreUnavailable

log = logging.getLogger(__name__)


def handle(event: dict[str, Any], invocation: Any, clock: Clock | None = None) -> dict[str, Any]:
    return consume("work", lambda turn: _JOBS[turn.ticket.name.partition(":")[0]](turn), event, invocation, clock)


def _read_catalog(turn: Turn) -> Outcome:
    """Its result changes with the products, which has every site matched again."""
    context = turn.deployment.context
    try:
        catalog = load_catalog(context)
    except StoreUnavailable:
        raise
    except UserError as error:
        log.warning("%s", error)
        not_crawled_yet = context.settings.shop.catalog.startswith("site:")
        return Outcome(problem=None if not_crawled_yet else str(error))
    if catalog.fallback:
        log.warning("%s The last good catalogue stays in use.", catalog.fallback)
    products = hashlib.sha256(msgspec.msgpack.encode(catalog.products, enc_hook=str)).hexdigest()[:16]
    return Outcome(result=products, problem=catalog.fallback)


def _read_price_lists(turn: Turn) -> Outcome:
    return Outcome(finished=read_price_lists(turn.deployment.context, turn.deadline))


def _match(turn: Turn) -> Outcome:
    context, key = turn.deployment.context, turn.ticket.name.partition(":")[2]
    if not (site := next((site for site in load_sites(context) if site.key == key), None)):
        return Outcome()
    products, before = load_catalog(context).products, _known_of_market(context)
    finished = match_site(context, site, products, turn.deadline)
    return Outcome(finished=finished, result=None if _known_of_market(context) == before else TAUGHT)


def _known_of_market(context: Context) -> object:
    knowledge = market_knowledge(context, records_of(context))
    return knowledge.threshold, knowledge.aliases


def _rerank(turn: Turn) -> Outcome:
    context = turn.deployment.context
    rerank(context, load_catalog(context).products, turn.deadline)
    return Outcome()


def _match_suppliers(turn: Turn) -> Outcome:
    """The morning would do this itself, but has only a few minutes for it."""
    context = turn.deployment.context
    return Outcome(finished=not match_suppliers(context, load_catalog(context).products, turn.deadline).unfinished)


def _refresh_demand(turn: Turn) -> Outcome:
    refresh_demand(turn.deployment.context)
    return Outcome()


_JOBS: dict[str, Callable[[Turn], Outcome]] = {
    CATALOG: _read_catalog,
    PRICE_LISTS: _read_price_lists,
    "match": _match,
    "rematch": _match,
    "rerank": _rerank,
    "suppliers": _match_suppliers,
    "demand": _refresh_demand,
}

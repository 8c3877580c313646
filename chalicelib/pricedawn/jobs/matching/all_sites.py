"""Bring the stored matches up to date, one site at a time."""

import logging
from collections.abc import Sequence
from datetime import datetime

from pricedawn.jobs.context import Context
from pricedawn.jobs.matching.one_site import SiteMatching, market_knowledge, records_of
from pricedawn.jobs.matching.rerank import rerank
from pricedawn.jobs.review.pasted_matches import link_given_pages
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.match import MatchingSummary
from pricedawn.model.product import Product
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.matches import RERANKER

log = logging.getLogger(__name__)


def match_site(context: Context, site: Site, products: Sequence[Product], deadline: datetime | None = None) -> bool:
    """False if it stopped at the deadline, and must be called again. Each call keeps what it has done."""
    if site.settings.role == "own":
        return True
    link_given_pages(context, site, products)
    return SiteMatching(context, site, products, deadline).run()


def match_all(context: Context, products: Sequence[Product], *, skip_rerank: bool = False) -> None:
    """Every site, then the reranker. A failure is a warning, and shows in `matching_summary`."""
    sites, before = _matched_sites(context), records_of(context)
    sites = [site for site in sites if _try_site(context, site, products)]
    known, learnt = (market_knowledge(context, records) for records in (before, records_of(context)))
    if (known.threshold, known.aliases) != (learnt.threshold, learnt.aliases):
        for site in sites[:-1]:  # these had not heard what the later ones taught
            _try_site(context, site, products)
    if not skip_rerank:
        rerank(context, products)


def matching_summary(context: Context) -> MatchingSummary:
    records, today = records_of(context), context.today
    finished = {key: record for key, record in records.items() if record.day >= today}
    knowledge = market_knowledge(context, records)
    reranker = context.store.get(RERANKER, CONTROL, "reranker") if context.settings.matching.reranker else None
    return MatchingSummary(
        unfinished_sites=tuple(site.name for site in _matched_sites(context) if site.key not in finished),
        model=next((record.model for record in finished.values() if record.model), None),
        text_precision=knowledge.precision,
        labelled_pairs=knowledge.labelled_pairs,
        reranker_problem=reranker.problem if reranker and reranker.day >= today else None,
    )


def _matched_sites(context: Context) -> list[Site]:
    return [site for site in load_sites(context) if site.settings.role != "own"]


def _try_site(context: Context, site: Site, products: Sequence[Product]) -> bool:
    try:
        return match_site(context, site, products)
    except StoreUnavailable:
        raise
    except Exception as error:  # one site never stops the others
        log.warning("%s could not be matched: %r", site.name, error)
        return False

"""Bring the stored matches up to date, for a command or a program."""

import logging
from collections.abc import Sequence

from pricedawn.jobs.context import Context
from pricedawn.jobs.matching.rerank import rerank
from pricedawn.jobs.matching.summary import matching_summary as matching_summary
from pricedawn.jobs.matching.whole_market import match_whole_market, matches_are_current
from pricedawn.jobs.offers.price_lists import read_price_lists
from pricedawn.model.product import Product
from pricedawn.store.protocol import StoreUnavailable

log = logging.getLogger(__name__)


def match_all(context: Context, products: Sequence[Product], *, skip_rerank: bool = False) -> None:
    """Read the price lists, match the whole market, and ask the reranker.

    A failure is a warning: the last matches stay, and `matching_summary` names the sites.
    """
    try:
        read_price_lists(context)
        if not matches_are_current(context, products):
            match_whole_market(context, products)
    except StoreUnavailable:
        raise
    except Exception as error:
        log.warning("The market could not be matched: %r", error)
    if not skip_rerank:
        rerank(context, products)

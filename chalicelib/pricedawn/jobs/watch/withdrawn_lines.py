"""Leave out of a waiting alert the moves that a person has since said don't count."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from pricedawn.compare.still_holds import is_marked_wrong
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.rivals import rival_of
from pricedawn.jobs.pricing.market import load_market
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.alert import AlertLine, MovedOffer
from pricedawn.store.tables.matches import DECISIONS, pair_key


def lines_that_stand(context: Context, lines: Sequence[AlertLine], *, made_at: datetime) -> tuple[AlertLine, ...]:
    """Drop each line whose match was rejected, whose rival was ignored, or whose price was marked as wrong."""
    offers_by_site = defaultdict(list)
    for line in lines:
        if line.offer:
            offers_by_site[line.offer.site].append((line.sku, line.offer))
    withdrawn: set[tuple[str, MovedOffer]] = set()
    for site in load_sites(context):
        if site.key in offers_by_site:
            withdrawn.update(_withdrawn_at(context, site, offers_by_site[site.key], since=made_at))
    return tuple(line for line in lines if (line.sku, line.offer) not in withdrawn)


def _withdrawn_at(
    context: Context, site: Site, offers: Sequence[tuple[str, MovedOffer]], *, since: datetime
) -> Iterator[tuple[str, MovedOffer]]:
    rival = rival_of(context, site, load_market(context), last_rates={})
    decisions = context.store.get_many(DECISIONS, site.key, {pair_key(offer.external_id, sku) for sku, offer in offers})
    for sku, offer in offers:
        decision = decisions.get(pair_key(offer.external_id, sku))
        # The comparison knew of an earlier no, and counted the offer all the same: as an equivalent, for one.
        is_rejected = decision and not decision.same and decision.decided_at >= since
        is_misread = is_marked_wrong(rival.cleared.get(offer.external_id), offer)
        if is_rejected or is_misread or rival.is_ignored_for(sku=sku, brand=offer.our_brand):
            yield sku, offer

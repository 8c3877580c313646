"""One of our products beside one offer, and "not the same product" from the report's own link."""

from dataclasses import dataclass

from pricedawn.jobs.context import Context
from pricedawn.jobs.offers.merging import current_id
from pricedawn.jobs.review.decisions import decide, undo
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.access import Pair, Rejection
from pricedawn.model.match import Match
from pricedawn.model.offer import Offer
from pricedawn.model.review import Decision
from pricedawn.store.tables.matches import DECISIONS, MATCHES, pair_key
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.web import REJECTIONS


@dataclass(frozen=True, kw_only=True)
class PairRecord:
    site: Site
    offer: Offer
    sku: str
    match: Match | None
    decision: Decision | None
    rejection: Rejection | None  # set while the decision is the one that the pair's link made

    @property
    def rejected(self) -> bool:
        return self.decision is not None and not self.decision.same


def stands(decision: Decision | None, offer: Offer) -> Decision | None:
    """Under another barcode the offer is no longer what the person saw."""
    void = decision and decision.offer_gtin and offer.gtin and decision.offer_gtin != offer.gtin
    return None if void else decision


def find_pair(context: Context, pair: Pair) -> PairRecord | None:
    """None when the site or the offer is unknown."""
    store = context.store
    site = next((site for site in load_sites(context) if site.key == pair.site), None)
    if not (site and pair.offer_id and pair.sku):
        return None
    if not (offer := store.get(OFFERS, site.key, current_id(store, site.key, pair.offer_id))):
        return None
    key = pair_key(offer.external_id, pair.sku)
    decision, rejection = stands(store.get(DECISIONS, site.key, key), offer), store.get(REJECTIONS, site.key, key)
    if not (decision and rejection and not decision.same and decision.decided_at == rejection.decided_at):
        rejection = None
    match = store.get(MATCHES, site.key, key)
    return PairRecord(site=site, offer=offer, sku=pair.sku, match=match, decision=decision, rejection=rejection)


def reject_by_link(context: Context, record: PairRecord) -> None:
    if record.rejected:
        return
    site, offer_id, sku = record.site.key, record.offer.external_id, record.sku
    decide(context, record.site, offer_id, sku, False)
    if made := context.store.get(DECISIONS, site, pair_key(offer_id, sku)):
        confirmed = record.decision is not None
        rejection = Rejection(
            site=site, offer_id=offer_id, sku=sku, decided_at=made.decided_at, was_confirmed=confirmed
        )
        context.store.put(REJECTIONS, [rejection])


def take_back(context: Context, record: PairRecord) -> None:
    """Undo the pair's last decision."""
    offer_id = record.offer.external_id
    if record.rejection and record.rejection.was_confirmed:
        decide(context, record.site, offer_id, record.sku, True)
    else:
        undo(context, record.site, offer_id, record.sku)
    context.store.delete(REJECTIONS, record.site.key, [pair_key(offer_id, record.sku)])

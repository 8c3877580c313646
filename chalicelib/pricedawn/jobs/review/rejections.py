"""Look up one of our products beside one offer, and take "not the same product" from the report's own link."""

from dataclasses import dataclass

from pricedawn.compare.still_holds import decision_in_force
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
    """All that is stored about one product and one offer."""

    site: Site
    offer: Offer
    sku: str
    match: Match | None
    decision: Decision | None  # only one that is still in force
    rejection: Rejection | None  # set while the decision is the one that the pair's link made

    @property
    def rejected(self) -> bool:
        return self.decision is not None and not self.decision.same


def find_pair(context: Context, pair: Pair) -> PairRecord | None:
    """Read what is stored about a pair. Return None if the site or the offer is unknown."""
    store = context.store
    sites = {site.key: site for site in load_sites(context)}
    site = sites.get(pair.site)
    if not (site and pair.offer_id and pair.sku):
        return None
    offer = store.get(OFFERS, site.key, current_id(store, site.key, pair.offer_id))
    if not offer:
        return None
    key = pair_key(offer.external_id, pair.sku)
    decision = decision_in_force(store.get(DECISIONS, site.key, key), offer.gtin)
    rejection = store.get(REJECTIONS, site.key, key)
    if not _made_by_link(decision, rejection):
        rejection = None
    match = store.get(MATCHES, site.key, key)
    return PairRecord(site=site, offer=offer, sku=pair.sku, match=match, decision=decision, rejection=rejection)


def reject_by_link(context: Context, record: PairRecord) -> None:
    """Decide that the pair is not one product, and note that a link did so, so that the link can take it back."""
    if record.rejected:
        return
    offer_id = record.offer.external_id
    decide(context, record.site, offer_id, record.sku, same=False)
    decision = context.store.get(DECISIONS, record.site.key, pair_key(offer_id, record.sku))
    if not decision:  # someone undid it at once
        return
    rejection = Rejection(
        site=record.site.key,
        offer_id=offer_id,
        sku=record.sku,
        decided_at=decision.decided_at,
        was_confirmed=record.decision is not None,
    )
    context.store.put(REJECTIONS, [rejection])


def take_back(context: Context, record: PairRecord) -> None:
    """Undo the pair's last decision. If a link's "no" had replaced a person's "yes", the "yes" returns."""
    offer_id = record.offer.external_id
    if record.rejection and record.rejection.was_confirmed:
        decide(context, record.site, offer_id, record.sku, same=True)
    else:
        undo(context, record.site, offer_id, record.sku)
    context.store.delete(REJECTIONS, record.site.key, [pair_key(offer_id, record.sku)])


def _made_by_link(decision: Decision | None, rejection: Rejection | None) -> bool:
    if not decision or not rejection:
        return False
    return not decision.same and decision.decided_at == rejection.decided_at

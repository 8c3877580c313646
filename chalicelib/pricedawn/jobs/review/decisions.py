"""Record, undo and list people's answers to "is this offer our product?"."""

from pricedawn.jobs.context import Context
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.review import Decision
from pricedawn.store.tables.matches import DECISIONS, MATCHES, pair_key
from pricedawn.store.tables.offers import OFFERS


def decide(context: Context, site: Site, offer_id: str, sku: str, same: bool) -> None:
    """Record that the offer is, or is not, the product. The matches show it at once."""
    store = context.store
    key = pair_key(offer_id, sku)
    offer = store.get(OFFERS, site.key, offer_id)
    if not offer:
        raise UserError(Problem.of("review.no_offer", site_name=site.name, offer_id=offer_id))
    earlier = store.get(DECISIONS, site.key, key)
    displaced = earlier.displaced if earlier else store.get(MATCHES, site.key, key)
    decision = Decision(
        site=site.key,
        offer_id=offer_id,
        sku=sku,
        same=same,
        decided_at=context.clock.now(),
        offer_gtin=offer.gtin,
        displaced=displaced,
    )
    store.put(DECISIONS, [decision])
    if same:
        store.put(MATCHES, [_match_made_by(decision)])
    else:
        store.delete(MATCHES, site.key, [key])


def undo(context: Context, site: Site, offer_id: str, sku: str) -> bool:
    """Forget a decision, and put back what the matcher had said. Return False if there was none."""
    store = context.store
    key = pair_key(offer_id, sku)
    decision = store.get(DECISIONS, site.key, key)
    if not decision:
        return False
    if decision.displaced:
        store.put(MATCHES, [decision.displaced])
    else:
        store.delete(MATCHES, site.key, [key])
    store.delete(DECISIONS, site.key, [key])
    return True


def decisions(context: Context) -> list[tuple[Site, Decision]]:
    """List every decision with its site, the latest first."""
    found = [(site, decision) for site in load_sites(context) for decision in context.store.query(DECISIONS, site.key)]
    return sorted(found, key=lambda entry: entry[1].decided_at, reverse=True)


def _match_made_by(decision: Decision) -> Match:
    return Match(
        sku=decision.sku,
        site=decision.site,
        offer_id=decision.offer_id,
        kind=MatchKind.IDENTICAL,
        method=MatchMethod.PERSON,
        score=1,
        offer_gtin=decision.offer_gtin,
        components=decision.displaced.components if decision.displaced else {},
    )

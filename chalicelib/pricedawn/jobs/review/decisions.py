"""Record, undo and list people's answers to "is this offer our product?"."""

from collections.abc import Sequence

from pricedawn.compare.still_holds import decision_in_force
from pricedawn.jobs.context import Context
from pricedawn.jobs.review.kept_lists import forget_list_that_lacks
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.access import Pair
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.offer import Offer
from pricedawn.model.review import Decision, QuestionList
from pricedawn.store.tables.matches import DECISIONS, MATCHES, pair_key
from pricedawn.store.tables.offers import OFFERS


class _AlreadyAnswered(Exception):
    def __init__(self, decision: Decision) -> None:
        super().__init__(decision)
        self.decision = decision


def decide(context: Context, site: Site, offer_id: str, sku: str, same: bool) -> None:
    """Record that the offer is, or is not, the product, in place of any earlier answer. The matches show it at once."""
    offer = context.store.get(OFFERS, site.key, offer_id)
    if not offer:
        raise UserError(Problem.of("review.no_offer", site_name=site.name, offer_id=offer_id))
    _record(context, offer, sku, same=same, overrule=True)


def decide_unless_answered(context: Context, offer: Offer, sku: str, *, same: bool) -> Decision | None:
    """Record an answer as `decide` does. If the pair already has one, change nothing and return that one."""
    try:
        _record(context, offer, sku, same=same, overrule=False)
    except _AlreadyAnswered as answered:
        return answered.decision
    return None


def confirm_from_file(context: Context, pairs: Sequence[tuple[Offer, str]]) -> None:
    """Record a yes for each of these offers and SKUs, which nobody has answered."""
    now = context.clock.now()
    confirmed = [
        Decision(
            site=offer.site,
            offer_id=offer.external_id,
            sku=sku,
            same=True,
            decided_at=now,
            offer_gtin=offer.gtin,
            from_file=True,
        )
        for offer, sku in pairs
    ]
    context.store.put(DECISIONS, confirmed)
    context.store.put(MATCHES, map(_match_made_by, confirmed))


def _record(context: Context, offer: Offer, sku: str, *, same: bool, overrule: bool) -> None:
    store = context.store
    key = pair_key(offer.external_id, sku)
    match = store.get(MATCHES, offer.site, key)

    def new_decision(earlier: Decision | None) -> Decision:
        in_force = decision_in_force(earlier, offer.gtin)
        if in_force and not overrule:
            raise _AlreadyAnswered(in_force)
        return Decision(
            site=offer.site,
            offer_id=offer.external_id,
            sku=sku,
            same=same,
            decided_at=context.clock.now(),
            offer_gtin=offer.gtin,
            displaced=earlier.displaced if earlier else match,
        )

    decision = store.update(DECISIONS, offer.site, key, new_decision)
    if same:
        store.put(MATCHES, [_match_made_by(decision)])
    else:
        store.delete(MATCHES, offer.site, [key])


def undo(context: Context, site: Site, offer_id: str, sku: str) -> bool:
    """Forget a decision, and put back what the matcher had said. Return False if there was none."""
    store = context.store
    key = pair_key(offer_id, sku)
    decision = store.get(DECISIONS, site.key, key)
    if not decision:
        return False
    if decision.displaced:
        store.put(MATCHES, [decision.displaced])
        its_list = QuestionList.WAITING if decision.displaced.review else QuestionList.TEXT_MATCHES
        forget_list_that_lacks(context, its_list, Pair(site.key, offer_id, sku))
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

"""The pairs that a person should look at, and that person's decisions."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pricedawn.jobs.context import Context
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.language.errors import UserError
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.offer import Availability
from pricedawn.model.product import Product
from pricedawn.model.review import Decision, DoubtfulPair
from pricedawn.store.tables.matches import DECISIONS, MATCHES, pair_key
from pricedawn.store.tables.offers import OFFERS


def review_queue(context: Context, products: Sequence[Product], limit: int | None = None) -> list[DoubtfulPair]:
    """Doubtful pairs of live offers, the most valuable answer first."""
    return valued_pairs(context, products, lambda match: match.review)[:limit]


def valued_pairs(context: Context, products: Sequence[Product], wanted: Callable[[Match], bool]) -> list[DoubtfulPair]:
    by_sku = {product.sku: product for product in products}
    pairs: list[DoubtfulPair] = []
    covered: set[str] = set()
    for site in load_sites(context):
        doubtful = []
        for match in context.store.query(MATCHES, site.key):
            if wanted(match) and match.sku in by_sku:
                doubtful.append(match)
            elif match.kind is MatchKind.IDENTICAL and site.settings.role == "competitor":
                covered.add(match.sku)
        offers = context.store.get_many(OFFERS, site.key, {match.offer_id for match in doubtful})
        pairs += [
            DoubtfulPair(product=by_sku[match.sku], site_name=site.name, offer=offer, match=match)
            for match in doubtful
            if (offer := offers.get(match.offer_id)) and not offer.withdrawn
        ]
    pairs.sort(key=lambda pair: _value(context, pair, pair.product.sku in covered), reverse=True)
    return pairs


def decide(context: Context, site: Site, offer_id: str, sku: str, same: bool) -> None:
    """Record that the offer is, or is not, the product. The matches show it at once."""
    store, key = context.store, pair_key(offer_id, sku)
    if not (offer := store.get(OFFERS, site.key, offer_id)):
        raise UserError(f'{site.name} has no offer "{offer_id}".')
    earlier = store.get(DECISIONS, site.key, key)
    displaced = earlier.displaced if earlier else store.get(MATCHES, site.key, key)
    now = context.clock.now()
    decision = Decision(
        site=site.key, offer_id=offer_id, sku=sku, same=same, decided_at=now, offer_gtin=offer.gtin, displaced=displaced
    )
    store.put(DECISIONS, [decision])
    if not same:
        store.delete(MATCHES, site.key, [key])
        return
    match = Match(
        sku=sku, site=site.key, offer_id=offer_id, kind=MatchKind.IDENTICAL, method=MatchMethod.PERSON, score=1
    )
    store.put(MATCHES, [replace(match, offer_gtin=offer.gtin, components=displaced.components if displaced else {})])


def undo(context: Context, site: Site, offer_id: str, sku: str) -> bool:
    """Forget a decision, and put back what the matcher had said. False if there was none."""
    store, key = context.store, pair_key(offer_id, sku)
    if not (decision := store.get(DECISIONS, site.key, key)):
        return False
    if decision.displaced:
        store.put(MATCHES, [decision.displaced])
    else:
        store.delete(MATCHES, site.key, [key])
    store.delete(DECISIONS, site.key, [key])
    return True


def decisions(context: Context) -> list[tuple[Site, Decision]]:
    """Every decision, the latest first."""
    found = [(site, made) for site in load_sites(context) for made in context.store.query(DECISIONS, site.key)]
    return sorted(found, key=lambda entry: entry[1].decided_at, reverse=True)


def _value(context: Context, pair: DoubtfulPair, has_a_rival: bool) -> float:
    """The sales at stake, times the chance that a yes changes the verdict."""
    product, offer = pair.product, pair.offer
    value = float(product.price or 1) * (1 + max(product.units_sold or 0, 0)) * pair.match.score
    ours = context.settings.shop.currency
    rate = 1 if offer.currency in (ours, None) else context.settings.rates.get(offer.currency or ours)
    if offer.price is None or offer.availability is Availability.OUT_OF_STOCK:
        return value / 10
    if rate and product.price and offer.price * rate < product.price:
        value *= 2
    return value if has_a_rival else value * 2

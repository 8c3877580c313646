"""Turn editors' declarations of equivalent listings into the day's matches."""

from collections.abc import Iterable, Mapping

from pricedawn.compare.still_holds import size_ratio_in_force
from pricedawn.jobs.context import Context
from pricedawn.jobs.sites import Site
from pricedawn.model.equivalent import Equivalent
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.offer import Offer
from pricedawn.model.product import Product
from pricedawn.model.review import Decision
from pricedawn.store.tables.equivalents import EQUIVALENTS


def equivalents_of_site(
    context: Context, site: Site, products: Mapping[str, Product], *, decisions: Iterable[Decision]
) -> dict[tuple[str, str], Equivalent]:
    """Give a site's equivalents of these products, by SKU and offer id.

    A later "the same product" overrules one. "Another product" doesn't, since that is what an equivalent is.
    """
    stored = context.store.query(EQUIVALENTS, site.key)
    declared = {(item.sku, item.offer_id): item for item in stored if item.sku in products}
    for decision in decisions:
        pair = (decision.sku, decision.offer_id)
        if decision.same and pair in declared and decision.decided_at > declared[pair].declared_at:
            del declared[pair]
    return declared


def with_equivalents(
    matches: Iterable[Match],
    declared: Iterable[Equivalent],
    *,
    products: Mapping[str, Product],
    offers: Mapping[str, Offer],
) -> list[Match]:
    """Add a match for each equivalent that still holds, in place of what the matcher said of that pair."""
    by_pair = {(match.sku, match.offer_id): match for match in matches}
    for equivalent in declared:
        offer = offers.get(equivalent.offer_id)
        if offer is None:
            continue
        ratio = size_ratio_in_force(equivalent, our_title=products[equivalent.sku].title, offer=offer)
        if ratio:
            by_pair[equivalent.sku, equivalent.offer_id] = Match(
                sku=equivalent.sku,
                site=equivalent.site,
                offer_id=equivalent.offer_id,
                kind=MatchKind.EQUIVALENT,
                method=MatchMethod.PERSON,
                score=1,
                offer_gtin=equivalent.offer_gtin,
                size_ratio=float(ratio),
            )
    return list(by_pair.values())

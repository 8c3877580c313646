"""Declare, undo and list equivalent listings: other products that an editor wants compared with ours, per unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.compare.still_holds import size_ratio_in_force
from pricedawn.jobs.catalog.product_finder import ProductFinder
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.equivalents import equivalents_of_site
from pricedawn.jobs.review.pasted_matches import find_landings, variants_selected_by
from pricedawn.jobs.sites import Site, load_rival_sites
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.equivalent import Equivalent
from pricedawn.model.offer import Offer
from pricedawn.model.product import Product
from pricedawn.report.clipping import clip
from pricedawn.store.tables.equivalents import EQUIVALENTS
from pricedawn.store.tables.matches import DECISIONS, pair_key
from pricedawn.store.tables.offers import OFFERS
from pricedawn.text.address_marks import without_marks
from pricedawn.text.contents import size_ratio
from pricedawn.text.numerals import ClearNumeral, read_numeral
from pricedawn.text.urls import clean_url

_LEAST_RATIO = Decimal("0.001")
_LARGEST_RATIO = 1000
_MOST_VARIANTS_NAMED = 10


@dataclass(frozen=True, kw_only=True)
class DeclaredEquivalent:
    """A declaration as it stands today."""

    site_name: str
    equivalent: Equivalent
    product: Product
    offer: Offer | None
    size_ratio: Decimal | None  # None: a size or the barcode has changed, so it no longer holds


def declare_equivalent(
    context: Context, products: Sequence[Product], *, product: str, listing: str, site: str = "", ratio: str = ""
) -> DeclaredEquivalent:
    """Have a rival's listing compared with our product, per unit. The arguments are as a person typed them.

    `listing` is the address of a page that was crawled, or an offer's id. `ratio` is how much theirs holds for each of
    ours, and is needed only where the titles don't say.
    """
    ours = _find_product(products, product)
    rival, offer = _find_offer(context, listing.strip(), site)
    typed_ratio = _read_ratio(ratio)
    found_ratio = typed_ratio or size_ratio(ours=ours.title, theirs=offer.title)
    if not found_ratio:
        raise UserError(Problem.of("equivalent.no_sizes", ours=clip(ours.title), theirs=clip(offer.title)))
    equivalent = Equivalent(
        site=rival.key,
        offer_id=offer.external_id,
        sku=ours.sku,
        size_ratio=found_ratio,
        ratio_was_typed=bool(typed_ratio),
        declared_at=context.clock.now(),
        our_title=ours.title,
        their_title=offer.title,
        offer_gtin=offer.gtin,
    )
    context.store.put(EQUIVALENTS, [equivalent])
    return DeclaredEquivalent(
        site_name=rival.name, equivalent=equivalent, product=ours, offer=offer, size_ratio=found_ratio
    )


def undo_equivalent(
    context: Context, products: Sequence[Product], *, product: str, listing: str, site: str = ""
) -> None:
    """Undo `declare_equivalent`."""
    sku = _find_product(products, product).sku
    rival, offer = _find_offer(context, listing.strip(), site)
    key = pair_key(offer.external_id, sku)
    if not context.store.get(EQUIVALENTS, rival.key, key):
        raise UserError(Problem.of("equivalent.not_declared"))
    context.store.delete(EQUIVALENTS, rival.key, [key])


def declared_equivalents(context: Context, products: Sequence[Product]) -> list[DeclaredEquivalent]:
    """List the declarations for these products, the latest first."""
    by_sku = {product.sku: product for product in products}
    found = []
    for site in load_rival_sites(context):
        declared = equivalents_of_site(context, site, by_sku, decisions=context.store.query(DECISIONS, site.key))
        offers = context.store.get_many(OFFERS, site.key, {offer_id for _, offer_id in declared})
        for equivalent in declared.values():
            product = by_sku[equivalent.sku]
            offer = offers.get(equivalent.offer_id)
            ratio = size_ratio_in_force(equivalent, our_title=product.title, offer=offer) if offer else None
            found.append(
                DeclaredEquivalent(
                    site_name=site.name, equivalent=equivalent, product=product, offer=offer, size_ratio=ratio
                )
            )
    return sorted(found, key=lambda entry: entry.equivalent.declared_at, reverse=True)


def _find_product(products: Sequence[Product], typed: str) -> Product:
    product = ProductFinder(products).find(typed)
    if not product:
        raise UserError(Problem.of("equivalent.no_product", text=clip(typed)))
    return product


def _find_offer(context: Context, listing: str, site_name: str) -> tuple[Site, Offer]:
    """Find the one offer that an id or an address names, at the named rival or else at any."""
    sites = [site for site in load_rival_sites(context) if site_name in ("", site.name)]
    if site_name and not sites:
        raise UserError(Problem.of("equivalent.no_rival", site_name=clip(site_name)))
    found = [(site, offer) for site in sites for offer in _offers_named(context, site, listing)]
    if not found:
        raise UserError(Problem.of("equivalent.no_listing", text=clip(listing)))
    if len(found) > 1:
        named = found[:_MOST_VARIANTS_NAMED]
        choices = "; ".join(f"{offer.external_id} ({site.name}: {clip(offer.title, 80)})" for site, offer in named)
        raise UserError(Problem.of("equivalent.several", choices=choices))
    return found[0]


def _offers_named(context: Context, site: Site, listing: str) -> list[Offer]:
    if not listing or len(listing) > 2000:
        return []
    url = clean_url(listing) or clean_url(f"https://{listing}")
    if url and site.settings.url and site.scope.holds(url):
        return _offers_at(context, site, without_marks(url))
    offer = context.store.get(OFFERS, site.key, clip(listing, 200))
    return [offer] if offer else []


def _offers_at(context: Context, site: Site, url: str) -> list[Offer]:
    """Give the offers of a page, or only the variant that the address selects."""
    addresses = [url, url.partition("?")[0]]
    landings = find_landings(context, site, addresses)
    for address in addresses:
        if address in landings and landings[address].offers:
            offers = landings[address].offers
            return variants_selected_by(url, offers) or offers
    return []


def _read_ratio(typed: str) -> Decimal | None:
    """Read "2", "0.5" or "0,5". "1.500" could be either of two numbers, and is refused."""
    typed = typed.strip()
    if not typed:
        return None
    numeral = read_numeral(clip(typed, 20))
    if not isinstance(numeral, ClearNumeral) or not _LEAST_RATIO <= numeral.amount <= _LARGEST_RATIO:
        raise UserError(Problem.of("equivalent.bad_ratio", text=clip(typed)))
    return numeral.amount

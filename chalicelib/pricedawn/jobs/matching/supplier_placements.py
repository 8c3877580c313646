"""Work out where each supplier's offer stands: whether we sell it, and else which rivals do."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pricedawn.compare.supplier_links import is_firm
from pricedawn.jobs.matching.site_inputs import SiteInputs
from pricedawn.match.item import Item
from pricedawn.match.market import SupplierLink
from pricedawn.model.graph import RivalLink, SupplierPlacement
from pricedawn.model.match import Difference, Match, MatchKind, MatchMethod

_ItemKey = tuple[str, str]  # a site's key, and an item's
_MOST_DOUBTFUL_LINKS = 3  # of one item


class SupplierPlacer:
    """Places suppliers' offers, from the graph and from the matcher's links by text."""

    def __init__(
        self,
        *,
        ours: Sequence[Item],
        sites: Sequence[SiteInputs],
        matches: Mapping[str, Sequence[Match]],
        text_links: Sequence[SupplierLink],
        threshold: float | None = None,
    ) -> None:
        self._threshold = threshold
        self._our_products = {item.product for item in ours if item.product}
        self._offers_maybe_ours = {
            (site, match.offer_id)
            for site, its_matches in matches.items()
            for match in its_matches
            if _may_be_ours(match)
        }
        self._text_links: dict[_ItemKey, list[SupplierLink]] = defaultdict(list)
        self._doubtful_links: dict[_ItemKey, list[SupplierLink]] = defaultdict(list)
        for link in sorted(text_links, key=lambda link: (-link.chance, link.site, link.item)):
            links = self._doubtful_links if link.doubtful else self._text_links
            links[link.supplier, link.supplier_item].append(link)

        rivals = [inputs.shop for inputs in sites if not inputs.shop.is_supplier]
        linked = {(link.site, link.item) for link in text_links}
        self._linked_items = {
            (shop.site, item.key): item for shop in rivals for item in shop.items if (shop.site, item.key) in linked
        }
        products = {item.product for inputs in sites if inputs.shop.is_supplier for item in inputs.shop.items}
        products |= {item.product for item in self._linked_items.values()}
        self._rivals_of_product: dict[str, list[tuple[str, Item]]] = defaultdict(list)
        for shop in rivals:
            for item in shop.items:
                if item.product and item.product in products:
                    self._rivals_of_product[item.product].append((shop.site, item))

    def placements(self, supplier: SiteInputs) -> list[SupplierPlacement]:
        """Place one supplier's offers. Those of which nothing is known are left out."""
        items_of_offers: dict[str, list[Item]] = defaultdict(list)
        for item in supplier.shop.items:
            items_of_offers[supplier.offer_id(item.key)].append(item)
        placed = (self._place(supplier.site.key, offer_id, items) for offer_id, items in items_of_offers.items())
        return [offer for offer in placed if offer.product_id or offer.may_be_ours or offer.rivals]

    def _place(self, site: str, offer_id: str, items: Sequence[Item]) -> SupplierPlacement:
        """Place one offer. `items` is the offer itself and then, for a case, its unit."""
        links: dict[_ItemKey, RivalLink] = {}
        for item in items:
            for link in self._links_of(site, item, offer_title=items[0].title):
                earlier = links.get((link.site, link.offer_id))
                if not earlier or (earlier.doubtful and not link.doubtful):
                    links[link.site, link.offer_id] = link
        products = {item.product for item in items} | {link.product for link in links.values()}
        may_be_ours = bool(products & self._our_products or {(site, offer_id), *links} & self._offers_maybe_ours)
        for item in items:
            for link in self._doubtful_links_of(site, item):
                links.setdefault((link.site, link.offer_id), link)
        return SupplierPlacement(
            site=site,
            external_id=offer_id,
            product_id=items[-1].product,
            may_be_ours=may_be_ours,
            rivals=() if may_be_ours else tuple(links[key] for key in sorted(links)),
        )

    def _links_of(self, site: str, item: Item, *, offer_title: str) -> Iterator[RivalLink]:
        """Yield the rivals' offers in the item's own product, and in each product that its text was matched with.

        A text that fits two products with barcodes is wrong about one of them, so both are in doubt.
        """
        for rival_site, rival_item in self._rivals_of_product.get(item.product or "", ()):
            yield _link(rival_site, rival_item, product=item.product or "", method=MatchMethod.GTIN)
        text_links = self._text_links.get((site, item.key))
        if not text_links:
            return
        product = item.product or self._product_standing_for(text_links)
        barcoded = {self._linked_items[link.site, link.item].product for link in text_links} - {None}
        firm = [link for link in text_links if len(barcoded) < 2 and self._is_firm(offer_title, link)]
        for link in firm:
            yield from self._with_its_product(link, product)
        for link in text_links:  # these add only the offers that no firm link has brought
            yield from self._with_its_product(
                replace(link, doubtful=True), item.product or self._product_standing_for([link])
            )

    def _is_firm(self, offer_title: str, link: SupplierLink) -> bool:
        their_title = self._linked_items[link.site, link.item].title
        return not link.method.rests_on_text or is_firm(
            link.chance, offer_title, their_title, threshold=self._threshold
        )

    def _doubtful_links_of(self, site: str, item: Item) -> Iterator[RivalLink]:
        for link in self._doubtful_links.get((site, item.key), [])[:_MOST_DOUBTFUL_LINKS]:
            yield from self._with_its_product(link, item.product or self._product_standing_for([link]))

    def _with_its_product(self, link: SupplierLink, product: str) -> Iterator[RivalLink]:
        """Yield the linked offer, and the other rivals' offers that a barcode ties to it."""
        linked_item = self._linked_items[link.site, link.item]
        for site, item in self._rivals_of_product.get(linked_item.product or "", [(link.site, linked_item)]):
            yield replace(_link(site, item, product=product, method=link.method), doubtful=link.doubtful)

    def _product_standing_for(self, links: Sequence[SupplierLink]) -> str:
        """Name what an item with no barcode was matched with: the likeliest product, or else its first rival offer."""
        for link in links:
            product = self._linked_items[link.site, link.item].product
            if product:
                return product
        return min(f"{link.site}#{link.item}" for link in links)


def _link(site: str, item: Item, *, product: str, method: MatchMethod) -> RivalLink:
    return RivalLink(site=site, offer_id=item.key, product=product, method=method, offer_gtin=item.gtin)


def _may_be_ours(match: Match) -> bool:
    """Tell whether the offer is our product, or waits for a person with nothing but a barcode against it."""
    if match.kind is MatchKind.IDENTICAL:
        return True
    return match.review and set(match.reasons) <= {Difference.BARCODE}

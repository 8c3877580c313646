"""What matching reads of the catalogue and of each site."""

import hashlib
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, fields
from functools import partial
from operator import attrgetter
from urllib.parse import urlsplit

import msgspec

from pricedawn.compare.market import Market
from pricedawn.compare.still_holds import decision_in_force
from pricedawn.jobs.buying.supplier_offers import load_supplier
from pricedawn.jobs.context import Context
from pricedawn.jobs.matching.supplier_items import items_answered, supplier_items
from pricedawn.jobs.pricing.market import usual_currency
from pricedawn.jobs.sites import Site
from pricedawn.match.item import Item, product_item, with_model, without_shop_brand
from pricedawn.match.market import ShopItems
from pricedawn.match.reranker import question_digest
from pricedawn.model.address import digest
from pricedawn.model.gtin import Gtin
from pricedawn.model.offer import Condition
from pricedawn.model.product import Product
from pricedawn.model.review import Decision
from pricedawn.store.table import Table
from pricedawn.store.tables.matches import DECISIONS, OPINIONS
from pricedawn.store.tables.offers import DESCRIPTIONS, OFFERS

_SECOND_HAND = frozenset(condition for condition in Condition if condition.second_hand)
_ITEMS_HASHED_AT_ONCE = 10_000
_values = attrgetter(*(field.name for field in fields(Item)))  # quicker to encode than the item, with its fields' names


class _OfferText(msgspec.Struct, gc=False):
    """The fields of a stored offer that matching reads. Decoding the rest would be a sixth of a quiet night."""

    site: str
    external_id: str
    title: str = ""
    brand: str | None = None
    model: str | None = None
    mpn: str | None = None
    gtin: Gtin | None = None
    price: str | None = None
    currency: str | None = None
    condition: Condition = Condition.UNKNOWN
    doubts: tuple[str, ...] = ()
    description_digest: str | None = None
    withdrawn: str | None = None


_OFFER_TEXTS = Table(OFFERS.name, _OfferText, lambda offer: (offer.site, offer.external_id))  # never written


@dataclass(frozen=True, kw_only=True)
class SiteInputs:
    """One rival or supplier, as it stood when matching began."""

    site: Site
    shop: ShopItems
    decisions: Sequence[Decision]  # all that are stored, to tell which were made while matching ran
    opinions: Mapping[tuple[str, str], bool | None]  # the reranker's, by SKU and offer
    offers_of_units: Mapping[str, str] = field(default_factory=dict)  # by the key of a case's unit, the case's id
    listed_gtins: Mapping[str, Gtin | None] = field(default_factory=dict)  # a supplier's, by offer id

    def offer_id(self, item_key: str) -> str:
        return self.offers_of_units.get(item_key, item_key)

    def digest(self) -> str:
        shop = self.shop
        return digest(shop.site, shop.is_supplier, digest_of_items(shop.items), shop.decisions, self.opinions)


def our_items(context: Context, products: Sequence[Product]) -> list[Item]:
    by_sku = {product.sku: product_item(product) for product in products}
    return without_shop_brand(list(by_sku.values()), [context.settings.shop.name])


def load_site_inputs(context: Context, site: Site, *, ours: Mapping[str, Item], market: Market) -> SiteInputs:
    """Read a site's offers, and what people and the reranker said of them. `ours` is by SKU."""
    if site.settings.role == "supplier":
        return _load_supplier_inputs(context, site, ours=ours, market=market)
    currency = usual_currency(context, site)
    items = [_rival_item(offer, market, currency) for offer in context.store.query(_OFFER_TEXTS, site.key)]
    items = without_shop_brand(items, _names_of(site))
    decisions = list(context.store.query(DECISIONS, site.key))
    decided = _items_with_keys(items, {decision.offer_id for decision in decisions})
    answers = _answers_in_force(decisions, {key: item.gtin for key, item in decided.items()})
    shop = ShopItems(site=site.key, items=items, decisions=answers, describe=partial(_descriptions, context, site))
    return SiteInputs(site=site, shop=shop, decisions=decisions, opinions=_opinions(context, shop, ours))


def digest_of_items(items: Sequence[Item]) -> str:
    hashed = hashlib.blake2b(digest_size=8)
    for start in range(0, len(items), _ITEMS_HASHED_AT_ONCE):
        some_items = items[start : start + _ITEMS_HASHED_AT_ONCE]
        hashed.update(msgspec.msgpack.encode(list(map(_values, some_items))))
    return hashed.hexdigest()


def _load_supplier_inputs(context: Context, site: Site, *, ours: Mapping[str, Item], market: Market) -> SiteInputs:
    supplier = load_supplier(context, site)
    items, offers_of_units = supplier_items(supplier, market)
    gtins = {offer_id: offer.gtin for offer_id, offer in supplier.offers.items()}
    decisions = list(context.store.query(DECISIONS, site.key))
    shop = ShopItems(
        site=site.key,
        items=without_shop_brand(items, _names_of(site)),
        is_supplier=True,
        decisions=items_answered(supplier, _answers_in_force(decisions, gtins), ours),
        describe=partial(_descriptions, context, site),
    )
    return SiteInputs(
        site=site,
        shop=shop,
        decisions=decisions,
        opinions=_opinions(context, shop, ours),
        offers_of_units=offers_of_units,
        listed_gtins=gtins,
    )


def _names_of(site: Site) -> list[str]:
    """List what a shop may call itself in the place of a brand."""
    host = (urlsplit(site.settings.url).hostname or "").removeprefix("www.")
    return [site.name, host, host.partition(".")[0]]


def _descriptions(context: Context, site: Site, keys: Sequence[str]) -> dict[str, str]:
    return {key: item.text for key, item in context.store.get_many(DESCRIPTIONS, site.key, keys).items()}


def _answers_in_force(decisions: Sequence[Decision], gtins: Mapping[str, Gtin | None]) -> dict[tuple[str, str], bool]:
    """Give people's answers by SKU and offer, but for those whose offer is gone or has become another product."""
    return {
        (decision.sku, decision.offer_id): decision.same
        for decision in decisions
        if decision.offer_id in gtins and decision_in_force(decision, gtins[decision.offer_id])
    }


def _opinions(context: Context, shop: ShopItems, ours: Mapping[str, Item]) -> dict[tuple[str, str], bool | None]:
    """Read the reranker's opinions on titles that have not changed since. They lapse when it is turned off."""
    if not context.settings.matching.reranker:
        return {}
    given = list(context.store.query(OPINIONS, shop.site))
    theirs = _items_with_keys(shop.items, {opinion.offer_id for opinion in given})
    return {
        (opinion.sku, opinion.offer_id): opinion.same
        for opinion in given
        if opinion.sku in ours
        and opinion.offer_id in theirs
        and opinion.question == question_digest(ours[opinion.sku], theirs[opinion.offer_id])
    }


def _rival_item(offer: _OfferText, market: Market, site_currency: str) -> Item:
    """Describe an offer for the matcher. Its price is in our currency, and unknown if it is doubted or has no rate."""
    rate = market.rate_of(offer.currency or site_currency)
    price = None
    if offer.price and rate and not offer.doubts:
        price = float(offer.price) * float(rate)  # the matcher only weighs it, so it need not be exact
    return Item(
        key=offer.external_id,
        title=with_model(offer.title, offer.model),
        brand=offer.brand,
        mpn=offer.mpn,
        description_digest=offer.description_digest,
        gtin=offer.gtin,
        price=price or None,
        second_hand=offer.condition in _SECOND_HAND,
        live=not offer.withdrawn,
    )


def _items_with_keys(items: Sequence[Item], keys: Set[str]) -> dict[str, Item]:
    if not keys:
        return {}
    return {item.key: item for item in items if item.key in keys}

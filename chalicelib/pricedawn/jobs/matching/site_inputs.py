"""What the matching of one site reads from the store."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from decimal import Decimal
from operator import attrgetter
from urllib.parse import urlsplit

import msgspec

from pricedawn.compare.market import Market
from pricedawn.compare.still_holds import decision_in_force
from pricedawn.jobs.context import Context
from pricedawn.jobs.pricing.market import load_market, usual_currency
from pricedawn.jobs.sites import Site
from pricedawn.match.item import Item, product_item, with_model, without_shop_brand
from pricedawn.match.labels import Decisions
from pricedawn.match.reranker import question_digest
from pricedawn.model.gtin import Gtin
from pricedawn.model.offer import Condition
from pricedawn.model.product import Product
from pricedawn.store.table import Table
from pricedawn.store.tables.matches import DECISIONS, OPINIONS
from pricedawn.store.tables.offers import DESCRIPTIONS, OFFERS

_SECOND_HAND = frozenset(condition for condition in Condition if condition.second_hand)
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


@dataclass(frozen=True)
class SiteInputs:
    context: Context
    site: Site
    ours: list[Item]
    theirs: list[Item]

    @classmethod
    def load(cls, context: Context, site: Site, products: Sequence[Product]) -> "SiteInputs":
        shop = context.settings.shop
        market = load_market(context)
        currency = usual_currency(context, site)
        ours = list({product.sku: product_item(product) for product in products}.values())
        theirs = [_item(offer, market, currency) for offer in context.store.query(_OFFER_TEXTS, site.key)]
        host = (urlsplit(site.settings.url).hostname or "").removeprefix("www.")
        their_names = site.name, host, host.partition(".")[0]
        return cls(context, site, without_shop_brand(ours, [shop.name]), without_shop_brand(theirs, their_names))

    def descriptions(self, keys: Sequence[str]) -> dict[str, str]:
        return {key: item.text for key, item in self.context.store.get_many(DESCRIPTIONS, self.site.key, keys).items()}

    def decisions(self) -> Decisions:
        """Read people's decisions that are still in force."""
        made = list(self.context.store.query(DECISIONS, self.site.key))
        offers = _named(self.theirs, {decision.offer_id for decision in made})
        return {
            (decision.sku, decision.offer_id): decision.same
            for decision in made
            if decision.offer_id in offers and decision_in_force(decision, offers[decision.offer_id].gtin)
        }

    def opinions(self) -> dict[tuple[str, str], bool | None]:
        """The reranker's, on titles that have not changed since. They lapse when it is turned off."""
        given = (
            list(self.context.store.query(OPINIONS, self.site.key)) if self.context.settings.matching.reranker else []
        )
        ours = _named(self.ours, {opinion.sku for opinion in given})
        theirs = _named(self.theirs, {opinion.offer_id for opinion in given})
        return {
            (opinion.sku, opinion.offer_id): opinion.same
            for opinion in given
            if opinion.sku in ours
            and opinion.offer_id in theirs
            and opinion.question == question_digest(ours[opinion.sku], theirs[opinion.offer_id])
        }

    def digest(self) -> str:
        digest = hashlib.blake2b(digest_size=8)
        for items in (self.ours, self.theirs):
            for start in range(0, len(items), 10_000):
                digest.update(msgspec.msgpack.encode(list(map(_values, items[start : start + 10_000]))))
        return digest.hexdigest()


def _item(offer: _OfferText, market: Market, site_currency: str) -> Item:
    """Describe an offer for the matcher. Its price is in our currency, and unknown if it is doubted or has no rate."""
    price = None
    if offer.price and not offer.doubts:
        price = market.convert(Decimal(offer.price), offer.currency or site_currency)
    return Item(
        key=offer.external_id,
        title=with_model(offer.title, offer.model) if offer.model else offer.title,
        brand=offer.brand,
        mpn=offer.mpn,
        description_digest=offer.description_digest,
        gtin=offer.gtin,
        price=float(price) if price else None,
        second_hand=offer.condition in _SECOND_HAND,
        live=not offer.withdrawn,
    )


def _named(items: Sequence[Item], keys: set[str]) -> dict[str, Item]:
    return {item.key: item for item in items if item.key in keys} if keys else {}

"""A supplier's listing beside the one that it was matched with, and what a person said of the two."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from pricedawn.model.address import digest
from pricedawn.model.gtin import Gtin
from pricedawn.model.match import MatchMethod
from pricedawn.model.offer import Offer
from pricedawn.model.product import Product


@dataclass(frozen=True, slots=True, kw_only=True)
class PairSide:
    """As much of an offer, or of a product of ours, as a person needs to recognise it."""

    site: str | None  # its key; None for our catalogue
    site_name: str
    id: str  # the offer's, or our SKU
    title: str
    brand: str | None = None
    gtin: Gtin | None = None
    price: Decimal | None = None  # as it is asked
    currency: str | None = None
    units: int = 1  # that the price buys
    url: str | None = None
    image_url: str | None = None

    @classmethod
    def of_offer(cls, offer: Offer, *, site_name: str, currency: str, units: int = 1) -> "PairSide":
        return cls(
            site=offer.site,
            units=units,
            site_name=site_name,
            id=offer.external_id,
            title=offer.title or "",
            brand=offer.brand,
            gtin=offer.gtin,
            price=offer.price,
            currency=currency,
            url=offer.url or None,
            image_url=offer.image_url,
        )

    @classmethod
    def of_product(cls, product: Product, *, shop: str, currency: str) -> "PairSide":
        return cls(
            site=None,
            site_name=shop,
            id=product.sku,
            title=product.title,
            brand=product.brand,
            gtin=product.gtin,
            price=product.price,
            currency=currency,
            url=product.url,
            image_url=product.image_url,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Pairing:
    supplied: PairSide
    other: PairSide  # our product, or else a rival's offer
    method: MatchMethod
    unsure: bool = False  # a text match with our product that is not firm. With a rival, such a one makes no row

    @property
    def supplier(self) -> str:
        """The supplier's site key."""
        return self.supplied.site or ""

    @property
    def is_with_ours(self) -> bool:
        return self.other.site is None

    @property
    def key(self) -> str:
        return pairing_key(self.supplier, self.supplied.id, self.other.site, self.other.id)


def pairing_key(supplier: str, offer_id: str, other_site: str | None, other_id: str) -> str:
    return digest(supplier, offer_id, other_site, other_id)


@dataclass(frozen=True, slots=True, kw_only=True)
class PairingAnswer:
    """A buyer's yes or no. It holds both listings as they were shown, since a "no" takes their row away."""

    pairing: Pairing
    same: bool
    by: str | None = None
    at: datetime

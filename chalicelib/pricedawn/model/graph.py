"""The graph of the market's products: which listings barcodes and people have tied together."""

from dataclasses import dataclass

from pricedawn.model.gtin import Gtin
from pricedawn.model.match import MatchMethod


@dataclass(frozen=True, slots=True, kw_only=True)
class MarketProduct:
    """A product of the market. It is stored if we sell it or once did; any other is known by its one barcode."""

    id: str
    skus: tuple[str, ...] = ()  # ours
    barcodes: tuple[Gtin, ...] = ()
    other_offers: tuple[tuple[str, str], ...] = ()  # site and id of its offers that carry none of those barcodes
    merged_into: str | None = None  # the id that it goes by since it became one with another product


@dataclass(frozen=True, slots=True)
class ProductName:
    """A SKU of ours, or a barcode, and the stored product that had it last."""

    name: str  # "sku:VALUE" or "gtin:VALUE"
    product_id: str


@dataclass(frozen=True, slots=True)
class DetachedOffer:
    """An offer that carries a product's barcode and is not that product, such as its tester."""

    site: str
    external_id: str
    gtin: Gtin


@dataclass(frozen=True, slots=True, kw_only=True)
class RivalLink:
    """A rival's offer of the same product as a supplier's."""

    site: str
    offer_id: str
    product: str  # suppliers' offers with the same value here are sources of one product
    method: MatchMethod
    offer_gtin: Gtin | None = None  # when it was linked
    doubtful: bool = False  # it counts only once a person has confirmed it


@dataclass(frozen=True, slots=True, kw_only=True)
class SupplierPlacement:
    """Where a supplier's offer stands in the graph."""

    site: str
    external_id: str
    product_id: str | None = None  # for a case, that of the unit inside
    may_be_ours: bool = False  # we sell it, or a person has yet to say whether we do
    rivals: tuple[RivalLink, ...] = ()  # none, if it may be ours

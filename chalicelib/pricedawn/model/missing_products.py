"""Products that rivals sell and we don't."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from pricedawn.model.gtin import Gtin


@dataclass(frozen=True, slots=True, kw_only=True)
class RivalListing:
    """One rival's offer of such a product. Matching gives the first two fields, and the morning the rest."""

    site: str  # its key
    offer_id: str
    site_name: str = ""
    url: str = ""
    price: Decimal | None = None  # as the shop states it; None if it is doubted or out of stock
    currency: str | None = None
    seen_on: date | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class MissingProduct:
    gtin: Gtin
    title: str
    brand: str | None
    listings: tuple[RivalListing, ...]  # one for each rival
    demand: float | None = None  # None without a source of trends
    searches: tuple[str, ...] = ()  # those that make its demand


@dataclass(frozen=True, slots=True, kw_only=True)
class MissingProducts:
    day: date
    products: tuple[MissingProduct, ...]  # the first of them: by how many rivals list each, then by demand
    total: int
    without_barcode: int  # rivals' offers that are not ours either, but that nothing ties into products

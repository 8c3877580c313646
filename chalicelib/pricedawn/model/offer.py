"""What a shop sells, and at what price."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from pricedawn.model.gtin import Gtin
from pricedawn.model.other_prices import OtherPrice, Shipping


class Availability(StrEnum):
    IN_STOCK = "in_stock"
    OUT_OF_STOCK = "out_of_stock"
    PREORDER = "preorder"
    BACKORDER = "backorder"
    UNKNOWN = "unknown"


class Condition(StrEnum):
    NEW = "new"
    USED = "used"
    REFURBISHED = "refurbished"
    UNKNOWN = "unknown"

    @property
    def second_hand(self) -> bool:
        return self in (Condition.USED, Condition.REFURBISHED)


class PriceSource(StrEnum):
    JSON_LD = "json_ld"
    MICRODATA = "microdata"
    OPEN_GRAPH = "open_graph"
    EMBEDDED = "embedded"  # the state that a shop platform leaves in its pages
    VISIBLE = "visible"
    SELECTOR = "selector"  # the site's price_selector
    API = "api"
    FILE = "file"  # of rivals' prices, which the merchant gave us


class Doubt(StrEnum):
    """Why a price decides no verdict."""

    RANGE = "price_range"
    SOURCES_DISAGREE = "sources_disagree"
    WEAK_VISIBLE = "weak_visible_price"
    SEVERAL_PRICES = "several_prices"  # and nothing says which one is this product's
    CONDITIONAL = "conditional_price"  # only for members, a quantity, an instalment or a unit of measure
    AMBIGUOUS_NUMBER = "ambiguous_number"
    SELECTOR_MISSED = "selector_missed"
    UNUSUAL_CURRENCY = "unusual_currency"
    FAR_FROM_OURS = "far_from_our_price"
    SITE_HELD = "site_held"  # the whole site changed in a way that looks like a fault
    MARKED_WRONG = "marked_wrong"  # by an editor
    OTHER_COUNTRY = "other_country"  # the price is for shoppers in a country that is not ours


class Withdrawal(StrEnum):
    GONE = "gone"  # the shop said so: a 404, another product, or a list without it
    VANISHED = "vanished"  # its page shows no product that we can read, so it may still be on sale


@dataclass(frozen=True, slots=True, kw_only=True)
class Listing:
    """One variant from one seller, as a page or a platform's list describes it."""

    url: str
    title: str | None = None
    brand: str | None = None
    model: str | None = None
    mpn: str | None = None
    sku: str | None = None
    gtin: Gtin | None = None
    variant_id: str | None = None  # the platform's own id for what goes in the cart
    description: str | None = None
    image_url: str | None = None
    seller: str | None = None
    price: Decimal | None = None
    was_price: Decimal | None = None
    currency: str | None = None
    availability: Availability = Availability.UNKNOWN
    condition: Condition = Condition.UNKNOWN
    price_source: PriceSource | None = None
    doubts: tuple[Doubt, ...] = ()
    shown: bool = False  # a shopper sees this very price on the page
    from_file: str | None = None  # the name of the file that gave its price
    other_prices: tuple[OtherPrice, ...] = ()
    promotion_notes: tuple[str, ...] = ()  # promotions that we can't work out, in the shop's words; they move no figure
    shipping: Shipping | None = None  # as the offer's markup states it, in the offer's currency
    tags: tuple[str, ...] = ()  # from a platform's list; stored only for our own shop

    @property
    def identifiable(self) -> bool:
        """Whether we could know it again, and it is a product. A title is enough for one that is plainly for sale."""
        if self.gtin or self.mpn or self.sku or self.variant_id:
            return True
        # An article, too, may have a heading and an amount. It has no markup for a price, no stock and no buy button.
        is_for_sale = self.price_source is not PriceSource.VISIBLE or self.availability is not Availability.UNKNOWN
        return bool(self.title and (self.brand or (self.price and is_for_sale)))


class StoredSpell(NamedTuple):
    """A `PriceSpell` as it is stored: a JSON array, since there are millions. New fields go last, with a default."""

    rank: int  # where two spells share a day, the higher was written later
    first_day: date
    last_day: date
    began_at: datetime | None
    price: Decimal | None
    was_price: Decimal | None
    currency: str | None
    availability: Availability
    doubted: bool
    other_prices: tuple[OtherPrice, ...]


class PageRead(NamedTuple):
    """A reading of an offer's page that is later than the page's own row."""

    row_tried_on: date  # it holds only while the row has this date
    day: date
    read_in_full_on: date | None
    etag: str | None
    last_modified: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Offer(Listing):
    """A listing with an identity for life. It is stored without its description, which is an item apart."""

    site: str  # the site's key, which outlives a change of name
    external_id: str
    seen_at: datetime
    first_seen: date
    page: str  # the key of the page that last showed it
    description_digest: str | None = None
    withdrawn: Withdrawal | None = None
    barcode_shown: bool = False  # when it was last seen; the barcode itself is kept when it goes missing
    price_before: Decimal | None = None  # the price from which it last jumped
    merges: int = 0  # how often it gained past prices, from a duplicate or a file
    price_moves: int = 0  # how often its price has changed; what a person said of a price ends with the next move
    fuller_title: str | None = None  # an earlier title that said more, to which a later one is also compared
    spells: tuple[StoredSpell, ...] = ()  # the latest of its history; read it with `offer_history`
    filed_through: date | None = None  # the last day of the history that is stored apart
    page_read: PageRead | None = None

    @property
    def retired_as_foreign(self) -> bool:
        """Whether it was withdrawn because its page is for another country."""
        return bool(self.withdrawn) and Doubt.OTHER_COUNTRY in self.doubts

    def point(self, day: date) -> "PricePoint":
        return PricePoint(
            site=self.site,
            external_id=self.external_id,
            day=day,
            price=self.price,
            currency=self.currency,
            availability=self.availability,
            doubted=bool(self.doubts),
            other_prices=self.other_prices,
        )


@dataclass(frozen=True, slots=True)
class FiledSpells:
    """Spells that are stored apart from their offer. The item never changes."""

    site: str
    external_id: str
    spells: tuple[StoredSpell, ...]

    @property
    def last_day(self) -> date:
        return max(spell.last_day for spell in self.spells)


@dataclass(frozen=True, slots=True)
class Description:
    site: str
    external_id: str
    text: str


@dataclass(frozen=True, slots=True)
class Alias:
    """A name that leads to an offer: its variant id, its SKU, its barcode or its address."""

    site: str
    name: str  # "kind:value"
    external_id: str | None = None  # None once several offers are known to share the value


@dataclass(frozen=True, slots=True, kw_only=True)
class PricePoint:
    """One day of an offer's history."""

    site: str
    external_id: str
    day: date
    price: Decimal | None = None
    currency: str | None = None
    availability: Availability = Availability.UNKNOWN
    doubted: bool = False
    other_prices: tuple[OtherPrice, ...] = ()

    @property
    def has_sure_price(self) -> bool:
        return bool(self.price) and not self.doubted


@dataclass(frozen=True, slots=True, kw_only=True)
class Merge:
    """Says into which offer a duplicate went. It is stored first, so that an interrupted merge can be finished."""

    site: str
    external_id: str
    into: str
    done: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class DuplicateSearch:
    """How far a search for a site's duplicates has come, so that another worker can go on with it."""

    site: str
    next_part: int = 0
    found_any: bool = False

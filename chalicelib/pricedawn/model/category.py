"""What a category page shows: the cards of its products, and where it leads."""

from dataclasses import dataclass
from decimal import Decimal

from pricedawn.model.offer import Availability


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    """One product's tile. It never sets a price: it can only confirm the one that we hold."""

    url: str  # of the product's page
    title: str | None = None
    price: Decimal | None = None  # the lowest, if it shows several; None if it shows none that we can read
    is_range: bool = False  # "from $10", "$10 - $20", or several prices of which none is plainly the one
    currency: str | None = None
    availability: Availability = Availability.UNKNOWN
    promotions: tuple[str, ...] = ()  # such as "2x1", in the shop's words
    percentages: tuple[str, ...] = ()  # outside its name; a bare "-20%" may be taken off only on the product's page


@dataclass(frozen=True, slots=True, kw_only=True)
class CategoryPage:
    """Its addresses are whole, have no fragment, and are on the page's own host, with or without `www`."""

    cards: tuple[Card, ...] = ()  # in the page's order, one for each address
    next_page: str | None = None
    menu_links: tuple[str, ...] = ()  # and the links to subcategories; the likeliest to be categories come first

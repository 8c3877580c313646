"""What the crawl keeps of a site's category pages, and how far it believes their cards."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from pricedawn.language.problem import StoredProblem
from pricedawn.model.category import Card
from pricedawn.model.offer import Availability


@dataclass(frozen=True, slots=True, kw_only=True)
class KnownCategory:
    """A category page as we last saw it. The home page has a row too, and so has a menu's link that led to no cards."""

    site: str
    key: str
    url: str
    tried_on: date
    read_on: date | None = None  # earlier than `tried_on` after a failure
    cards: tuple[Card, ...] = ()
    next_page: str | None = None
    links: tuple[str, ...] = ()  # of its menus, without those that the home page has too
    expires: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class CardClaim:
    """What a card with one plain price said of its product tonight."""

    price: Decimal
    currency: str | None = None
    availability: Availability = Availability.UNKNOWN
    title_digest: str | None = None
    promotions_digest: str | None = None  # with its bare percentages; None if it shows neither
    names_a_promotion: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class CardCount:
    """What a site's category pages have cost and given so far tonight."""

    requests: int = 0  # for category pages
    explored: int = 0  # of those, the ones that were asked for to learn what they hold
    failures_in_a_row: int = 0
    forbidden: int = 0  # links of menus and paging that robots.txt keeps us from following
    shown: int = 0  # compared pages that have a card
    checked: int = 0  # cards that showed the price that we held, and whose page then showed it too
    differing: int = 0  # cards that their page contradicted
    confirmed: int = 0  # pages that were not asked for, on their card's word


@dataclass(frozen=True, slots=True, kw_only=True)
class CardTrust:
    """What we have learned of a site's category pages, from night to night."""

    lost_on: date | None = None  # when its cards last lost the right to confirm prices
    lost_because: StoredProblem | None = None
    turned_away_on: date | None = None  # when a category page last ended the night
    wasted_nights: int = 0  # in a row, on which they cost more requests than they saved
    sitemap_sought_on: date | None = None  # when we last tried the usual addresses of a sitemap that it never had
    finds_products: bool = False  # most of its products are in no sitemap, so only cards lead to them

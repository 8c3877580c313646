"""One of our products against its rivals' offers."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from enum import StrEnum

from pricedawn.model.habits import RunningSale
from pricedawn.model.match import Match, MatchKind
from pricedawn.model.offer import Doubt, Offer
from pricedawn.model.other_prices import OtherPrice, Shipping, delivered
from pricedawn.model.policy import Follow
from pricedawn.model.product import Product

TIE = Decimal("0.01")
"""Two prices tie when ours is within this share of theirs."""


class Verdict(StrEnum):
    WIN = "win"
    TIE = "tie"
    LOSE = "lose"
    UNKNOWN = "unknown"

    @staticmethod
    def of(ours: Decimal, theirs: Decimal) -> "Verdict":
        """Say how our price stands against one other price."""
        if abs(ours - theirs) <= theirs * TIE:
            return Verdict.TIE
        return Verdict.WIN if ours < theirs else Verdict.LOSE


class Standing(StrEnum):
    """Whether an offer's price counts, or why not. An unknown verdict gives the first of these that any offer has."""

    COUNTS = "counts"
    DOUBTED = "doubted"
    NO_RATE = "no_rate"
    STALE = "stale"
    VANISHED = "vanished"
    NO_PRICE = "no_price"
    LAPSED = "lapsed"  # it beat us, and is no longer matched, though nobody said that it is another product
    OUT_OF_STOCK = "out_of_stock"
    SECOND_HAND = "second_hand"
    GONE = "gone"
    IGNORED_SELLER = "ignored_seller"
    IGNORED_RIVAL = "ignored_rival"
    SET_ASIDE = "set_aside"  # it is silent, and a person has set its site aside
    SIMILAR = "similar"


SILENT = frozenset(
    {Standing.DOUBTED, Standing.NO_RATE, Standing.STALE, Standing.VANISHED, Standing.NO_PRICE, Standing.LAPSED}
)
"""The offer may be on sale at a price that we don't know."""

OFF_SALE = frozenset({Standing.OUT_OF_STOCK, Standing.SECOND_HAND, Standing.GONE})
"""The shop itself says that it doesn't sell this new."""


class Gap(StrEnum):
    """Why there is no verdict, when no offer's standing says it."""

    NO_OWN_PRICE = "no_own_price"
    NO_MATCH = "no_match"
    RIVAL_SILENT = "rival_silent"
    AWAITS_REVIEW = "awaits_review"
    SHIPPING_UNKNOWN = "shipping_unknown"


class Limit(StrEnum):
    """What kept advice from being what the rule alone asks for."""

    STEP = "step"
    FLOOR = "floor"
    CANNOT_WIN = "cannot_win"
    UNDER_FLOOR = "under_floor"  # our price is, already
    NO_COST = "no_cost"
    REGULAR_PRICE = "regular_price"
    SILENT_RIVAL = "silent_rival"
    PROMOTION = "promotion"  # a rival's conditional price
    CEILING = "ceiling"
    FREE_SHIPPING = "free_shipping"  # just under our threshold, a shopper would pay more than at it
    NO_STOCK = "no_stock"


@dataclass(frozen=True, slots=True)
class Spell:
    """Days in a row on which an offer was on sale at one price that we trust, in our currency and with VAT."""

    first: date
    last: date
    price: Decimal  # the figure that is compared
    lower_price: Decimal | None = None  # of a promotion that decides no verdict


@dataclass(frozen=True, slots=True, kw_only=True)
class Deal:
    """One way to buy an offer: at its shelf price, or at one of its other prices. In our currency and with VAT."""

    price: Decimal  # for one unit; of an equivalent listing, for as much as ours holds
    shipping: Decimal | None = None  # None when shipping is not compared, or is unknown
    promotion: OtherPrice | None = None  # as the shop states it; None for the shelf price

    @property
    def total(self) -> Decimal:
        return self.price + (self.shipping or 0)


@dataclass(frozen=True, slots=True, kw_only=True)
class Quote:
    """A rival's offer, as it bears on one product."""

    site_name: str
    offer: Offer
    match: Match
    standing: Standing
    price: Decimal | None  # the figure that is compared, in our currency and with VAT: the total of `deal`
    currency: str  # the offer's own
    doubts: tuple[Doubt, ...] = ()
    cleared: bool = False  # a person vouched for this price
    spells: tuple[Spell, ...] = ()
    nights_off: timedelta = timedelta()  # the most in a row that its site's schedule leaves out
    deal: Deal | None = None  # the cheapest of those that may decide a verdict
    deals: tuple[Deal, ...] = ()  # all of them, the shelf price first
    shipping_unknown: bool = False  # shipping is compared, and `price` lacks it

    @property
    def shelf_price(self) -> Decimal | None:
        """What anyone pays before shipping. Of an equivalent listing, for as much as ours holds."""
        return self.deals[0].price if self.deals else self.price

    @property
    def is_equivalent(self) -> bool:
        return self.match.kind is MatchKind.EQUIVALENT

    @property
    def best_deal(self) -> Deal | None:
        """The cheapest way to buy it, whether or not that may decide a verdict."""
        return min(self.deals, key=lambda deal: deal.total, default=None)

    @property
    def lowest_price(self) -> Decimal | None:
        """The least that one of its shoppers can really pay, in the same terms as `price`."""
        return self.best_deal.total if self.best_deal else self.price

    @property
    def site(self) -> str:
        """What release 0.1 called `site_name`. Everywhere else `site` is a site's key."""
        return self.site_name

    @property
    def awaits_review(self) -> bool:
        """Whether it may be our product, and counts only once a person says so."""
        return self.standing is Standing.SIMILAR and self.match.review and not self.offer.withdrawn

    @property
    def price_at_our_size(self) -> Decimal | None:
        """What a similar offer of another size asks for as much as ours holds."""
        if self.standing is Standing.SIMILAR and self.shelf_price and self.match.size_ratio:
            return self.shelf_price / Decimal(str(self.match.size_ratio))
        return None


@dataclass(frozen=True, slots=True, kw_only=True)
class Advice:
    """The price to ask, and why."""

    price: Decimal | None  # None: stay as we are, for the reason in `limits`
    against: Quote  # the offer that it follows
    outcome: Verdict  # at the advised price
    floor: Decimal | None = None
    limits: tuple[Limit, ...] = ()
    rule: str | None = None  # the name of its rule; None for the whole shop's
    follow: Follow = "lowest"
    followed: Decimal | None = None  # the lowest price, the average, or whatever it follows
    sale: RunningSale | None = None  # that `against` is on. Only the morning's report notes it


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """One product's verdict, with the quotes that it rests on."""

    product: Product
    currency: str
    verdict: Verdict
    quotes: tuple[Quote, ...] = ()  # those that count first, cheapest first
    best: Quote | None = None
    why_unknown: Gap | Standing | None = None
    explaining_quote: Quote | None = None  # the offer that `why_unknown` speaks of
    advice: Advice | None = None
    our_shipping: Shipping | None = None  # None unless shipping is compared
    turned_by: Quote | None = None  # the offer whose best deal would give a worse verdict, if it counted

    def delivered(self, shelf_price: Decimal) -> Decimal:
        """Turn a shelf price of ours into the figure that is compared with a quote's."""
        return delivered(shelf_price, self.our_shipping)

    def shelf_price_for(self, figure: Decimal) -> Decimal:
        """Give our highest shelf price that is delivered for no more than this figure.

        It is zero or less where our shipping alone costs that much.
        """
        if self.our_shipping is None:
            return figure
        return figure - self.our_shipping.on(figure)

    @property
    def our_figure(self) -> Decimal | None:
        """Our price as it is compared."""
        return self.delivered(self.product.price) if self.product.price else None

    @property
    def best_price(self) -> Decimal | None:
        return self.best.price if self.best else None

    @property
    def suggested_price(self) -> Decimal | None:
        return self.advice.price if self.advice else None

    @property
    def rivals(self) -> int:
        """How many sites have a price that counts."""
        return len({quote.site_name for quote in self.quotes if quote.standing is Standing.COUNTS})

    @property
    def loses_on_the_shelf_alone(self) -> bool:
        """Whether the loss is of shelf price against shelf price, because the rival's shipping is unknown."""
        return self.verdict is Verdict.LOSE and self.best is not None and self.best.shipping_unknown

    @property
    def gap(self) -> Decimal | None:
        """How far our price is above the best, as a share of it."""
        ours = self.product.price if self.loses_on_the_shelf_alone else self.our_figure
        if ours and self.best_price:
            return ours / self.best_price - 1
        return None

"""What a platform must offer so that approved prices can be written to the merchant's own shop."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Protocol

from pricedawn.language.problem import Problem
from pricedawn.model.product import ShopRow
from pricedawn.model.shop_price import ShopPrice
from pricedawn.platforms.replies import Reply

_LONGEST_MESSAGE = 200  # characters


class ShopError(Exception):
    """The work can't go on, as when the key is refused. It is about no single product."""

    def __init__(self, problem: Problem, *, is_refusal: bool = True) -> None:
        super().__init__(problem)
        self.problem = problem
        self.is_refusal = is_refusal  # False if the shop may have done what was asked


@dataclass(frozen=True, slots=True, kw_only=True)
class ApiRequest:
    """A GET, or a POST of `json` or of `form`."""

    url: str
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    json: Mapping[str, object] | None = None
    form: Mapping[str, str] | None = field(default=None, repr=False)
    writes: bool = False  # then it is never repeated unless the shop says that it did nothing
    # For an API that says "too fast" inside a 200: the seconds that a reply asks us to wait, or None.
    asked_wait: Callable[[Reply], float | None] = lambda _: None


@dataclass(frozen=True, slots=True, kw_only=True)
class ShopAccess:
    url: str  # with no slash at its end
    key: str = field(repr=False)
    send: Callable[[ApiRequest], Reply]  # a reply is a 2xx, or a 404 that is not `ok`; it raises ShopError for the rest


@dataclass(frozen=True, slots=True, kw_only=True)
class WantedItem:
    """All that we know of how the shop names one of our products."""

    sku: str  # our key, which is the platform's own name for a product with a missing or shared SKU
    shop_row: ShopRow | None = None
    item_id: str | None = None  # set if the product has no SKU of its own, and we read it from the shop


class PriceApi(Protocol):
    """Each method may raise ShopError."""

    most_decimals: int  # that the shop keeps of a price

    def currency(self) -> str | None:
        """Give the currency of the shop's prices."""

    def find(self, wanted: Sequence[WantedItem]) -> dict[str, list[ShopPrice]]:
        """Give, by our key, the price that shoppers pay now for every item that has exactly that name."""

    def read(self, prices: Sequence[ShopPrice]) -> dict[str, ShopPrice]:
        """Read these very fields again, and give them by item id. An item that is gone is left out."""

    def write(self, changes: Sequence[tuple[ShopPrice, Decimal]]) -> Iterator[tuple[str, str]]:
        """Write each figure to its field, and nothing else. Yield the id and the shop's words for each refusal."""


def shop_words(message: str | None) -> str:
    """Make a shop's error message short enough to store and to show."""
    return " ".join((message or "?").split())[:_LONGEST_MESSAGE].rstrip(".")


def odd_reply() -> ShopError:
    """Make the error for a reply that the platform's API would not give."""
    return ShopError(Problem.of("apply.odd_reply"), is_refusal=False)

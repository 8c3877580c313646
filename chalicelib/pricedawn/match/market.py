"""What goes into matching a whole market, and what comes out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from pricedawn.match.item import Item
from pricedawn.model.match import Match, MatchMethod


@dataclass(frozen=True, kw_only=True)
class ShopItems:
    """All that one rival or supplier lists."""

    site: str
    items: Sequence[Item]
    is_supplier: bool = False
    # People's answers that are in force, by our SKU and the item's key. True means the same product.
    decisions: Mapping[tuple[str, str], bool] = field(default_factory=dict)
    # Loads descriptions by item key, for the items that have only a `description_digest`.
    describe: Callable[[Sequence[str]], Mapping[str, str]] = lambda _: {}


@dataclass(frozen=True, kw_only=True)
class MarketItems:
    """Every listing of the market. Items with the same `product` are tied together by barcodes or by people."""

    ours: Sequence[Item]
    shops: Sequence[ShopItems]
    threshold: float | None = None  # the least chance for `identical`, if the settings fix it


@dataclass(frozen=True, slots=True, kw_only=True)
class SupplierLink:
    """A supplier's item and a rival's that are the same by their text or MPN. It ties no products together."""

    supplier: str
    supplier_item: str
    site: str
    item: str
    method: MatchMethod
    chance: float
    doubtful: bool = False  # not likely enough to count, but worth a person's look


@dataclass(frozen=True, kw_only=True)
class MarketMatches:
    matches: Mapping[str, list[Match]]  # with our catalogue, by site
    supplier_links: Sequence[SupplierLink] = ()  # for products that we don't sell
    text_precision: float | None = None  # None unless this market lets it be measured fairly
    labelled_pairs: int = 0

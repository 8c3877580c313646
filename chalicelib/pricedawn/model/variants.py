"""The variants that only a product's form tells of."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True, slots=True, kw_only=True)
class FormVariant:
    """A way to fill in the form, whose price the page gives as a difference from the product's."""

    variant_id: str
    label: str  # such as "Red / XL"
    surcharge: Decimal


@dataclass(frozen=True, slots=True, kw_only=True)
class FormVariants:
    priced: tuple[FormVariant, ...] = ()  # they take the place of the page's one listing
    unseen: int = 0  # whose prices the page does not give; at most so many, since the shop may not sell them all
    queries: tuple[str, ...] = ()  # each, added to the page's address, shows one of the unseen
    is_no_such_variant: bool = False  # the page's own address has such a query, and the shop has no such variant

import dataclasses
from decimal import Decimal

import pytest

from pricedawn.model.frozen import replace
from pricedawn.model.offer import Listing

KETTLE = Listing(url="https://shop.example/kettle", title="Kettle", price=Decimal(20))


def test_a_changed_copy_is_the_one_that_dataclasses_would_make():
    copy = replace(KETTLE, price=None, sku="K1")
    assert copy == dataclasses.replace(KETTLE, price=None, sku="K1")
    assert KETTLE.price == 20
    with pytest.raises(dataclasses.FrozenInstanceError):
        copy.sku = "K2"


def test_an_unknown_field_is_refused():
    with pytest.raises(TypeError, match="prize"):
        replace(KETTLE, prize=1)


def test_a_class_that_checks_itself_still_does():
    @dataclasses.dataclass(frozen=True, slots=True)
    class Count:
        value: int

        def __post_init__(self):
            if self.value < 0:
                raise ValueError("negative")

    with pytest.raises(ValueError, match="negative"):
        replace(Count(1), value=-1)

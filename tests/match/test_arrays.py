import numpy as np
import pytest

from pricedawn.match.arrays import numbered


@pytest.mark.parametrize("count", [0, 1, 2, 5000])
@pytest.mark.parametrize(("lowest", "highest"), [(0, 1), (0, 50), (-50, 50), (0, 1 << 40), (0, 1 << 62)])
def test_keys_are_numbered_in_their_order(count, lowest, highest):
    random = np.random.default_rng(0)
    keys = random.choice(random.integers(lowest, highest, 300), count)
    before = keys.copy()
    assert numbered(keys).tolist() == np.unique(keys, return_inverse=True)[1].tolist()
    assert (keys == before).all()

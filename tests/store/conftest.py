from contextlib import closing

import pytest

from pricedawn.store.sqlite import SqliteStore


@pytest.fixture(params=["sqlite"])
def store(request, tmp_path):
    """Every test that takes this runs against every database."""
    with closing(SqliteStore(tmp_path / "store.db")) as opened:
        yield opened

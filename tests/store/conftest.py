from contextlib import closing

import pytest

from pricedawn.store.dynamodb import DynamoStore
from pricedawn.store.sqlite import SqliteStore
from tests.support.cloud.emulator import empty_account, make_table


@pytest.fixture
def sqlite(tmp_path):
    with closing(SqliteStore(tmp_path / "store.db")) as opened:
        yield opened


@pytest.fixture
def dynamodb():
    with empty_account():
        yield DynamoStore(make_table(), sleep=lambda _: None)


@pytest.fixture(params=["sqlite", "dynamodb"])
def store(request):
    """Every test that takes this runs against every database."""
    return request.getfixturevalue(request.param)

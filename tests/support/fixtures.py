from contextlib import ExitStack, closing

import pytest

from pricedawn.local.workspace import open_workspace
from tests.support.builders import settings_text
from tests.support.clock import FakeClock
from tests.support.server import Server
from tests.support.shop import Market


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def server(clock, cleanup):
    return cleanup.enter_context(closing(Server(clock)))


@pytest.fixture
def workspace(tmp_path, clock, cleanup):
    """Writes settings into tmp_path and opens it. Call it again to change them, as a later run would."""

    def open_with(*args, **options):
        (tmp_path / "pricedawn.toml").write_text(settings_text(*args, **options), encoding="utf-8")
        context = open_workspace(tmp_path, clock)
        cleanup.callback(context.store.close)
        return context

    return open_with


@pytest.fixture
def market(workspace, clock, cleanup):
    return Market(workspace, clock, cleanup)


@pytest.fixture
def shop(market):
    return market.shop()

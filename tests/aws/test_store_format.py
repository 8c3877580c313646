"""Who raises the table's format, and when."""

from datetime import timedelta

from infrastructure.release import deploy
from pricedawn.aws.deployment import open_store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import FORMAT, HISTORY_UPGRADE, StoreFormat
from pricedawn.store.tables.offers import PRICES


def version(stage):
    return stage.store.get(FORMAT, CONTROL, "format").version


def test_only_the_stacks_own_functions_raise_the_format(town, stage, command):
    town.open_shops()
    stage.store.put(FORMAT, [StoreFormat(1)])
    open_store.cache_clear()
    assert "shop0" in command("status")
    deploy._throttle_kept("test", {}, is_new=False)
    assert version(stage) == 1
    town.night_and_morning()
    assert (version(stage), len(stage.mail)) == (2, 1)


def test_the_functions_file_format_1s_rows_within_their_roles(town, stage):
    town.open_shops()
    stage.settle()
    offer = town.offers()[0]
    old_rows = [offer.point(offer.first_seen - timedelta(days=days)) for days in (2, 1)]
    stage.store.put(PRICES, old_rows)
    stage.store.put(FORMAT, [StoreFormat(1)])
    open_store.cache_clear()
    town.night_and_morning()
    assert (list(stage.store.scan(PRICES)), list(stage.store.scan(HISTORY_UPGRADE))) == ([], [])
    assert [point for point in town.price_points() if point.day < offer.first_seen] == old_rows


def test_a_warm_function_refuses_a_format_that_a_later_release_has_raised(town, stage):
    town.open_shops()
    assert stage.request("/bot")["statusCode"] == 200
    stage.store.put(FORMAT, [StoreFormat(99)])
    assert stage.request("/bot")["statusCode"] == 503

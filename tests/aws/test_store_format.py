"""Who raises the table's format, and when."""

from infrastructure.release import deploy
from pricedawn.aws.deployment import open_store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import FORMAT, StoreFormat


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


def test_a_warm_function_refuses_a_format_that_a_later_release_has_raised(town, stage):
    town.open_shops()
    assert stage.request("/bot")["statusCode"] == 200
    stage.store.put(FORMAT, [StoreFormat(99)])
    assert stage.request("/bot")["statusCode"] == 503

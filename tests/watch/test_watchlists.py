from datetime import time

import pytest

from pricedawn.jobs.watch.watchlists import find_watchlist, load_watchlists, remove_watchlist, save_watchlist, watched
from pricedawn.language.errors import UserError
from pricedawn.settings.parse import parse_settings
from pricedawn.settings.watch import WatchSettings
from tests.support.builders import settings_text
from tests.support.market import make_product, market  # noqa: F401


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[watch.top]\nto = "a@b.example"', "watch.top: it picks no product"),
        ("[watch.top]\ntag = []", "watch.top: it picks no product"),
        ('[watch.top]\ntag = " "', "watch.top.tag.0: empty"),
        ('[watch]\ntag = "top"', "such as [watch.top]"),
        ('[watch."../x"]\ntag = "top"', "letters, digits"),
        ('[watch.top]\ntags = "top"', 'Did you mean "tag"?'),
        ('[watch.top]\ntag = "a"\n[watch.Top]\ntag = "b"', "too like the name of watch.top"),
        ('[watch.top]\ntag = "a"\nevery_hours = 0', "watch.top.every_hours"),
        ('[watch.top]\ntag = "a"\nmin_change_share = 5', "0.05 for 5%"),
        ('[watch.top]\ntag = "a"\nquiet_hours = "22:00"', '"22:00-07:00"'),
        ('[watch.top]\ntag = "a"\nwebhook = "H"\nwebhook_form = "signed"', "needs webhook_key"),
        ('[watch.top]\ntag = "a"\nwebhook = "https://hooks.example/T0/hush"', "not the name of a secret"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(UserError) as error:
        parse_settings(settings_text(more=text).encode())
    assert message in str(error.value)
    assert "hush" not in str(error.value)


def test_checks_more_often_than_hourly_are_only_for_private_addresses():
    text = settings_text(crawl="", more='[watch.top]\ntag = "a"\nevery_hours = 0.5')
    assert parse_settings(text.encode()).watch["top"].every_hours == 0.5
    with pytest.raises(UserError, match="under 1 is only for private"):
        parse_settings(text.replace("addresses = true", "addresses = false").encode())


def test_saved_watchlists_are_listed_after_those_in_the_settings(workspace):
    context = workspace(shop='language = "es"', more='[watch.top]\ntag = "top"\nlanguage = "en"')
    keys = WatchSettings(category="Lácteos", quiet_hours="22:00-07:00", min_change_share=0.05, to="a@b.example")
    saved = save_watchlist(context, "Lácteos", keys, editor="ana@aurora.example")

    top, dairy = load_watchlists(context)
    assert dairy == saved == find_watchlist(context, "lacteos")
    assert (top.language, dairy.language, dairy.show_costs, dairy.saved_by) == ("en", "es", False, "ana@aurora.example")
    assert [dairy.is_quiet_at(time(hour)) for hour in (21, 22, 6, 7)] == [False, True, True, False]

    remove_watchlist(context, "Lácteos")
    with pytest.raises(UserError, match="No watchlist is called"):
        find_watchlist(context, "Lácteos")


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [("TOP", {}, "is in the settings"), ("a/b", {}, "letters, digits"), ("new", {"webhook": "KEY"}, "a webhook")],
)
def test_what_an_editor_cannot_save(workspace, name, keys, message):
    context = workspace(more='[watch.top]\ntag = "top"')
    with pytest.raises(UserError, match=message):
        save_watchlist(context, name, WatchSettings(tag="x", **keys))
    assert len(load_watchlists(context)) == 1


def test_a_watchlist_by_rival_has_what_that_rival_sells_and_a_misspelt_one_has_nothing(market):  # noqa: F811
    more = '[watch.one]\nsite = "Lila"\n[watch.two]\nsite = "lilla"\n[watch.three]\ntag = "none"'
    town = market(make_product("A"), make_product("B"), more=more)
    town.see("lila", "9000", "A")
    town.see("faro", "9000", "B")
    town.end_night()
    comparisons = [town.compare("A"), town.compare("B")]
    picked = [[each.product.sku for each in watched(one, comparisons)] for one in load_watchlists(town.context)]
    assert picked == [["A"], [], []]

    notices = town.report().notices
    assert 'Watchlist "two": No rival is called "lilla".' in notices
    assert [line.split('"')[1] for line in notices if "picks no product" in line] == ["two", "three"]

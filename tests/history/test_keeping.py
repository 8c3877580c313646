from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from pricedawn.jobs.history import followed_offers
from pricedawn.jobs.history.market_files import DamagedHistory
from pricedawn.jobs.history.market_history import open_history
from pricedawn.jobs.history.market_upkeep import copy_history, erase_rival
from pricedawn.jobs.offers.past_prices import with_earlier_history
from pricedawn.jobs.offers.spells import to_file, with_filed
from pricedawn.jobs.sites import find_site
from pricedawn.local.files import Folder
from pricedawn.model.override import ClearedDoubt
from pricedawn.model.price_spells import PriceSpell, stored_form
from pricedawn.settings.product_filter import ProductFilter
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import FILED_SPELLS, OFFERS
from pricedawn.store.tables.overrides import CLEARED_DOUBTS
from tests.history.nights import changes, day, night, rows
from tests.support.market import make_product

FOLDER = "history/market/CLP"
REGISTER = f"{FOLDER}/register.msgpack.zst"
WINTER = f"{FOLDER}/2030-01-01.msgpack.zst"
APRIL_FIRST = 28


def spoil(shop, *names):
    for name in names:
        shop.context.files.write(name, shop.context.files.read(name)[:-9])


def set_aside(files):
    return [files.read(name) for name in files.names(FOLDER) if "set-aside" in name]


def test_our_prices_costs_sales_and_verdicts_outlast_a_year(market):
    shop = market(make_product(cost="6000", units_sold=4))
    night(shop, "9000")
    shop.next_day(399)
    shop.products["A"] = make_product(price="8000", cost="5000", units_sold=9)
    night(shop, "9000")
    assert rows(shop, "our_price", "our_cost", "units_sold", "verdict", "index") == [
        (0, "10000", "6000", 4, "lose", 111.11),
        (400, "8000", "5000", 9, "win", 88.89),
    ]


def test_a_quarter_is_read_alone_and_its_changes_are_judged_against_the_one_before(market):
    shop = market()
    night(shop, "9000")
    shop.next_day(APRIL_FIRST)
    night(shop, "8000")
    shop.context.files.delete(WINTER)
    shop.context.files.delete(f"{WINTER}.spare")
    assert changes(shop, first=day(APRIL_FIRST)) == [(29, "lila", "cut", "9000", "8000")]
    with pytest.raises(DamagedHistory, match="2030-01-01"):
        changes(shop)
    assert "2030-01-01.msgpack.zst can't be read" in night(shop, "8000")


def test_nights_without_a_report_are_filled_in_across_the_end_of_a_quarter(market):
    shop = market()
    shop.next_day(APRIL_FIRST - 3)
    night(shop, "9000")
    for price in ("8000", "7000", "7500"):
        shop.see("lila", price)
        shop.next_day()
    night(shop, "7500")
    assert rows(shop, "price") == [(25, "9000"), (26, "8000"), (27, "7000"), (28, "7500"), (29, "7500")]
    assert [change[0] for change in changes(shop, last=day(APRIL_FIRST - 1))] == [26, 27]


def test_imported_past_prices_join_the_history(market):
    shop = market()
    offer = shop.see("lila", "9000")
    night(shop, None)
    past = PriceSpell(first_day=day(-200), last_day=day(-200), price=Decimal(9900), currency="CLP")
    filed = to_file(offer, [stored_form(past)])
    shop.context.store.put(FILED_SPELLS, filed)
    shop.context.store.put(OFFERS, [with_filed(with_earlier_history(offer, day(-200)), filed)])
    night(shop, None)
    assert rows(shop, "price", "our_price") == [
        (-200, "9900", None),
        (0, "9000", "10000"),
        (1, "9000", "10000"),
    ]


def test_a_past_that_one_morning_had_no_time_for_is_read_by_the_next(market, monkeypatch):
    shop = market()
    shop.see("lila", "9900")
    shop.next_day()
    with monkeypatch.context() as patch:
        patch.setattr(followed_offers, "READ_THE_PAST_FOR", timedelta())
        night(shop, "9000")
    assert rows(shop, "price") == [(1, "9000")]
    night(shop, "9000")
    assert changes(shop) == [(1, "lila", "cut", "9900", "9000")]


def test_a_match_that_is_taken_back_leaves_with_its_past_and_may_return(market):
    shop = market()
    night(shop, "19000")
    offer = shop.see("lila", "18000")
    (match,) = shop.context.store.query(MATCHES, offer.site)
    shop.context.store.delete(MATCHES, offer.site, [MATCHES.key(match)[1]])
    night(shop, None)
    assert (rows(shop), changes(shop)) == ([], [])
    night(shop, "18000")
    assert rows(shop, "price") == [(0, "19000"), (1, "18000"), (2, "18000")]


def test_a_dropped_product_and_a_removed_rival_keep_their_past(market, workspace):
    shop = market(make_product("A"), make_product("B"))
    shop.see("faro", "9500", sku="B")
    night(shop, "9000")
    del shop.products["A"]
    faro = find_site(shop.context, "faro").key
    shop.context = workspace()
    night(shop, None)
    night(shop, None)
    assert rows(shop, "sku", "site", "price") == [(0, "A", "lila", "9000"), (0, "B", "faro", "9500")]
    erase_rival(shop.context.files, faro)
    assert rows(shop, "site") == [(0, "lila")]


def test_a_price_marked_as_wrong_leaves_the_days_before_too(market):
    shop = market()
    for price in ("9000", "3000", "3000"):
        night(shop, price)
    offer = shop.see("lila", "3000")
    wrong = ClearedDoubt(site=offer.site, external_id=offer.external_id, price=offer.price, currency="CLP", wrong=True)
    shop.context.store.put(CLEARED_DOUBTS, [replace(wrong, price_moves=offer.price_moves)])
    night(shop, None)
    assert rows(shop, "price") == [(0, "9000"), (1, None), (2, None), (3, None)]
    assert changes(shop) == []


def test_filters_pick_products_and_rivals(market):
    shop = market(make_product("A", brand="Bruma", tags=("top",)), make_product("B", category="Cara > Cremas"))
    shop.see("faro", "9500", sku="B")
    night(shop, "9000")
    assert rows(shop, "sku", only=ProductFilter(brand="bruma", tag="Top")) == [(0, "A")]
    assert rows(shop, "sku", only=ProductFilter(category="cremas")) == [(0, "B")]
    assert rows(shop, "sku", rivals=["Faro"]) == [(0, "B")]


def test_an_empty_catalogue_drops_no_product(market):
    shop = market()
    night(shop, "9000")
    products, shop.products = shop.products, {}
    night(shop, "9000")
    shop.products = products
    night(shop, "9000")
    assert changes(shop) == []


def test_a_damaged_file_is_read_from_its_spare_and_mended(market):
    shop = market()
    night(shop, "9000")
    shop.next_day(APRIL_FIRST)
    night(shop, "8000")
    before = rows(shop, "price", "our_price")
    spoil(shop, WINTER, REGISTER)
    assert rows(shop, "price", "our_price") == before
    assert "history" not in night(shop, "8000")
    for name in (WINTER, REGISTER):
        assert shop.context.files.read(name) == shop.context.files.read(f"{name}.spare")


def test_a_quarter_that_cannot_be_read_is_set_aside_and_the_report_says_so(market):
    shop = market()
    night(shop, "9000")
    spoil(shop, WINTER, f"{WINTER}.spare")
    remains = shop.context.files.read(WINTER)
    assert "was begun again" in night(shop, "8000")
    assert set_aside(shop.context.files) == [remains]
    assert rows(shop, "price", "our_price") == [(0, "9000", None), (1, "8000", "10000")]


def test_a_lost_register_is_made_again_from_the_quarters(market):
    shop = market()
    night(shop, "9000")
    for name in (REGISTER, f"{REGISTER}.spare"):
        shop.context.files.delete(name)
    with pytest.raises(DamagedHistory):
        open_history(shop.context)
    assert "was begun again" in night(shop, "8000")
    assert rows(shop, "price", "verdict") == [(0, "9000", "lose"), (1, "8000", "lose")]


@pytest.mark.parametrize("writes", range(6))
def test_a_morning_that_is_cut_short_at_any_write_loses_and_doubles_nothing(market, monkeypatch, writes):
    shop = market()
    shop.next_day(APRIL_FIRST - 2)
    night(shop, "9000")
    shop.see("lila", "8000")
    shop.next_day()
    allowed = iter(range(writes))
    write = Folder.write

    def write_until_cut(files, name, content):
        if name.startswith(FOLDER) and next(allowed, None) is None:
            raise OSError("no space left")
        write(files, name, content)

    with monkeypatch.context() as patch:
        patch.setattr(Folder, "write", write_until_cut)
        assert "was not added to the history" in night(shop, "7000")
    night(shop, "7000")
    assert changes(shop) == [(27, "lila", "cut", "9000", "8000"), (28, "lila", "cut", "8000", "7000")]


def test_a_morning_of_a_clock_that_ran_ahead_is_set_aside(market, clock):
    shop = market()
    night(shop, "9000")
    clock.advance(days=365)
    shop.report()
    clock.advance(days=-365)
    assert "in the future" in night(shop, "8000")
    assert rows(shop, "price", "verdict") == [(0, "9000", "lose"), (1, "8000", "lose")]
    assert set_aside(shop.context.files)


def test_a_clock_that_is_behind_erases_nothing(market, clock):
    shop = market()
    for _ in range(9):
        night(shop, "9000")
    clock.advance(days=-100)
    assert "Check the computer's clock" in night(shop, None)
    assert len(rows(shop)) == 9


def test_a_copy_uses_the_longer_history_and_sets_the_other_aside(market, tmp_path):
    shop = market()
    elsewhere = Folder(tmp_path / "elsewhere")
    night(shop, "9000")
    assert copy_history(shop.context.files, elsewhere, day(0)) == 4
    for name in shop.context.files.names(FOLDER):
        shop.context.files.delete(name)
    night(shop, "9000")
    night(shop, "9000")
    assert copy_history(elsewhere, shop.context.files, day(3)) == 0
    assert copy_history(shop.context.files, elsewhere, day(3)) == 4
    assert len(set_aside(elsewhere)) == 2
    assert copy_history(shop.context.files, elsewhere, day(3)) == 0

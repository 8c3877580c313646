"""A catalogue whose files are in pieces, of which a question about a few products reads only some."""

import pytest

from pricedawn.jobs.history import pieces
from pricedawn.jobs.history.market_files import DamagedHistory
from pricedawn.jobs.history.market_history import open_history
from pricedawn.local.files import Folder
from pricedawn.settings.product_filter import ProductFilter
from tests.history.nights import changes, night, rows
from tests.support.market import make_product

QUARTER = "history/market/CLP/2030-01-01.msgpack.zst"
SKUS = "EDCBA"


@pytest.fixture
def shop(market, monkeypatch):
    monkeypatch.setattr(pieces, "SKUS_IN_A_PIECE", 2)
    shop = market(*(make_product(sku, brand="Bruma" if sku in "BE" else None) for sku in SKUS))
    for price in (9000, 8000):
        for number, sku in enumerate(sorted(SKUS)):
            shop.see("lila", str(price + number), sku)
        night(shop, None)
    return shop


def only(skus):
    return ProductFilter(sku=list(skus))


def test_a_few_products_have_the_same_rows_and_no_quarter_is_read_whole(shop, monkeypatch):
    everything = rows(shop, "sku", "price", "verdict", "index")
    assert len(everything) == 10
    read = Folder.read
    monkeypatch.setattr(Folder, "read", lambda self, name: pytest.fail(name) if name == QUARTER else read(self, name))
    for skus in ("A", "D", "EA", "0CZ"):
        found = rows(shop, "sku", "price", "verdict", "index", only=only(skus))
        assert found == [row for row in everything if row[1] in skus]


def test_pages_of_skus_follow_each_other(shop):
    history = open_history(shop.context)
    assert [list(history.skus(after=after))[:2] for after in ("", "B", "D", "E")] == [
        ["A", "B"],
        ["C", "D"],
        ["E"],
        [],
    ]
    assert list(history.skus(only=ProductFilter(brand="bruma"))) == ["B", "E"]


def test_a_file_that_is_cut_or_altered_anywhere_is_read_from_its_spare(shop):
    files = shop.context.files
    sound = files.read(QUARTER)
    for place in (0, 3, 6, 30, len(sound) // 2, len(sound) - 20):
        for content in (sound[:place], sound[:place] + bytes([sound[place] ^ 0xFF]) + sound[place + 1 :]):
            files.write(QUARTER, content)
            assert changes(shop, only=only("E")) == [(1, "lila", "cut", "9004", "8004")]
            assert len(changes(shop)) == 5
    files.delete(f"{QUARTER}.spare")
    with pytest.raises(DamagedHistory):
        changes(shop, only=only("E"))


def test_a_file_that_a_morning_replaces_between_two_reads_is_read_again(shop, monkeypatch):
    before = shop.context.files.read(QUARTER)
    shop.see("lila", "7000", "A")
    night(shop, None)
    read_range = Folder.read_range

    def with_the_old_index(self, name, start, length):
        return read_range(self, name, start, length) if start else before[:length]

    monkeypatch.setattr(Folder, "read_range", with_the_old_index)
    assert [change[-1] for change in changes(shop, only=only("A"))] == ["8000", "7000"]

"""`upload`, and `copy` between a laptop and a stack."""

import os
from datetime import timedelta

import pytest

from pricedawn.aws.clients import client
from pricedawn.jobs.admin.copy_installation import copy_installation
from pricedawn.jobs.admin.status import all_paused, site_statuses
from pricedawn.language.errors import UserError
from pricedawn.local.night import LocalNight
from pricedawn.local.workspace import open_workspace
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.tables.offers import OFFERS
from tests.aws.conftest import catalog_text
from tests.support.builders import gtin
from tests.support.cloud.stage import refusal
from tests.support.history import points_of
from tests.support.server import Reply
from tests.support.shop import product_page


@pytest.fixture
def folder(town, tmp_path):
    town.open_shops()
    (tmp_path / "pricedawn.toml").write_text(town.settings())
    (tmp_path / "catalog.csv").write_text(catalog_text())
    return tmp_path


@pytest.fixture
def laptop(folder, clock, cleanup):
    context = open_workspace(folder, clock)
    cleanup.callback(context.store.close)
    return context


@pytest.fixture
def price_list(town, folder, clock):
    def write(text=None, price=4000, days_old=0):
        (folder / "andes.csv").write_text(text or f"sku,title,gtin,price\nW3,Producto S3,{gtin(3)},{price}\n")
        os.utime(folder / "andes.csv", ((clock.now() - timedelta(days=days_old)).timestamp(),) * 2)

    supplier = 'andes = {price_list = "andes.csv", prices_include_vat = false}'
    (folder / "pricedawn.toml").write_text(town.settings(sites=supplier))
    return write


def histories(store):
    return sorted((offer.sku, [int(point.price) for point in points_of(store, offer)]) for offer in store.scan(OFFERS))


def reprice(shop, price):
    shop.publish({f"/p/{n}": product_page(f"S{n}", price, gtin=gtin(n)) for n in range(3)})


def test_upload_puts_a_sound_folder_to_use(stage, folder, command):
    (folder / "catalog.csv").write_text(catalog_text([1000] * 5))
    assert "Products in the catalogue: 5." in command("upload")
    assert stage.bucket.read("catalog.csv") == (folder / "catalog.csv").read_bytes()


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("pricedawn.toml", "delay", "dealy", "delay"),
        ("pricedawn.toml", "[crawl]", 'signing_secret = "KEY"\n[crawl]', "must begin with"),
        ("catalog.csv", "sku,title,gtin,price", "a,b,c,d", "catalog.csv"),
    ],
)
def test_upload_of_a_broken_file_changes_nothing(stage, folder, command, name, old, new, cause):
    before = {name: stage.bucket.read(name) for name in stage.bucket.names(".")}
    (folder / name).write_text((folder / name).read_text().replace(old, new))
    with pytest.raises(UserError, match=cause):
        command("upload")
    assert {name: stage.bucket.read(name) for name in stage.bucket.names(".")} == before


def test_upload_takes_a_catalogue_that_has_shrunk_only_with_accept(stage, folder, command):
    (folder / "catalog.csv").write_text(catalog_text([1000] * 20))
    command("upload")
    (folder / "catalog.csv").write_text(catalog_text([1000] * 2))
    with pytest.raises(UserError, match=r"from 20 to 2\. If that is right, run this again with --accept\. Nothing"):
        command("upload")
    assert "Products in the catalogue: 2." in command("upload", "--accept")


def test_upload_warns_of_a_price_list_that_is_not_there_and_refuses_a_broken_one(stage, price_list, command):
    assert "andes.csv, which is not in the bucket" in command("upload")
    price_list("<html>Please log in</html>")
    with pytest.raises(UserError, match=r"andes\.csv.*Nothing was uploaded"):
        command("upload")
    assert stage.bucket.read("andes.csv") is None


def test_a_price_list_is_read_before_the_crawl_ends_and_again_when_it_changes(town, stage, price_list, command):
    price_list(days_old=1)
    command("upload")
    stage.settle(["work"])
    assert town.states() == ["waiting", "done"]
    price_list(price=3000)
    command("upload", "catalog")
    stage.settle(["work"])
    assert [offer.price for offer in town.offers("andes")] == [3000]


def test_an_upload_does_not_make_an_old_price_list_new(town, stage, price_list, command):
    price_list(days_old=200)
    assert "Get a newer list." in " ".join(command("upload").split())
    stage.settle(["work"])
    assert f"last changed on {stage.clock.now().date() - timedelta(days=200)}" in str(
        site_statuses(stage.context)[1].detail
    )
    assert not town.offers("andes")


def test_upload_warns_of_a_reader_whom_the_sandbox_will_not_mail(stage, folder, command, monkeypatch):
    def identity(**asked):
        return {"VerifiedForSendingStatus": asked["EmailIdentity"] == "aurora.example"}

    monkeypatch.setattr(client("sesv2"), "get_account", lambda: {"ProductionAccessEnabled": False})
    monkeypatch.setattr(client("sesv2"), "get_email_identity", identity)
    assert "Mail will fail" not in command("upload")
    text = (folder / "pricedawn.toml").read_text()
    more = text.replace('"prices@aurora.example"', '["prices@aurora.example", "boss@elsewhere.example"]')
    (folder / "pricedawn.toml").write_text(more)
    assert "won't mail boss@elsewhere.example" in " ".join(command("upload").split())


def test_a_laptops_history_goes_on_in_the_cloud_and_comes_back(town, stage, laptop, command):
    LocalNight(laptop).run()
    command("report", on_stage=False)
    command("copy", "to-aws")
    assert stage.bucket.read("reports/2030-03-04/report.html")
    assert "Items written: 0. Files written: 0." in command("copy", "to-aws")
    reprice(town.shops[0], "8000")
    town.go_to(1, days=1)
    stage.settle()
    command("copy", "from-aws")
    assert histories(laptop.store) == histories(stage.store) == [(f"S{n}", [10000, 8000]) for n in range(3)]
    assert "Items written: 0." in command("copy", "from-aws")


def test_two_stores_that_met_a_site_apart_merge_without_duplicates_and_the_newer_price_stays(town, stage, laptop):
    LocalNight(laptop).run()
    reprice(town.shops[0], "8000")
    town.go_to(1, days=1)
    stage.bucket.write("pricedawn.toml", town.settings().replace("shop0", "renamed").encode())
    stage.settle(["crawl"])
    copy_installation(laptop, stage.context)
    assert histories(stage.store) == [(f"S{n}", [10000, 8000]) for n in range(3)]
    assert {int(offer.price) for offer in town.offers("renamed")} == {8000}


def test_a_copy_that_is_cut_short_can_be_run_again_and_leaves_no_pause(stage, laptop):
    def cut(call):
        if call.operation == "BatchWriteItem" and "offer#" in str(call.params):
            raise refusal("InternalServerError")

    LocalNight(laptop).run()
    stage.before_call = cut
    with pytest.raises(StoreUnavailable):
        copy_installation(laptop, stage.context)
    assert not all_paused(stage.store)
    stage.before_call = lambda _: None
    copy_installation(laptop, stage.context)
    assert histories(stage.store) == histories(laptop.store)


def test_a_rest_that_a_shop_asked_of_the_laptop_holds_in_the_cloud(town, stage, laptop):
    shop = town.shops[0]
    shop.replies["/p/0"] = Reply(status=429, headers={"Retry-After": "86400"})
    LocalNight(laptop).run()
    copy_installation(laptop, stage.context)
    shop.visits.clear()
    stage.settle(["crawl"])
    assert not shop.visits

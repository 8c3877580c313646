"""Real processes on the real clock, judged from the shop's log."""

import signal
import subprocess
import threading
import zipfile
from contextlib import closing

import psutil
import pytest

from pricedawn.local.backup import back_up
from tests.support.builders import settings_text
from tests.support.command import COMMAND, environment, pricedawn_command, records
from tests.support.shop import Shop, product_page, products

PAGES = 80


@pytest.fixture
def live_shop(tmp_path):
    """It signals when it has been asked for half of its pages."""
    with closing(Shop()) as shop:
        shop.halfway = threading.Event()
        shop.publish(products(PAGES) | {"/p/40": lambda _: shop.halfway.set() or product_page("S40")})
        settings = settings_text(f'lila = "{shop.url}"', crawl="delay = 0.03\nmax_minutes = 3")
        (tmp_path / "pricedawn.toml").write_text(settings)
        yield shop


def start_crawl(folder):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, "-C", str(folder), "crawl"], env=environment(), **pipes)


def has_a_store_open(process):
    return any(file.path.endswith("pricedawn.db") for file in process.open_files())


@pytest.mark.parametrize(("ending", "code", "read_again"), [(signal.SIGINT, 130, 0), (signal.SIGKILL, -9, 25)])
def test_an_ended_run_loses_nothing_and_the_next_goes_on_at_once(live_shop, tmp_path, ending, code, read_again):
    with start_crawl(tmp_path) as first:
        assert live_shop.halfway.wait(120)
        first.send_signal(ending)
        assert "Traceback" not in first.communicate()[1]
    assert first.returncode == code
    assert pricedawn_command("-C", tmp_path, "crawl").returncode == 0
    assert len(records("-C", tmp_path, "export", "prices", "--format", "jsonl")) == PAGES
    assert len(live_shop.paths("/p/")) <= PAGES + read_again


def test_a_second_run_beside_a_live_one_adds_no_load(live_shop, tmp_path):
    with start_crawl(tmp_path) as first, start_crawl(tmp_path) as second:
        summaries = [run.communicate()[0] for run in (first, second)]
    assert all(f"{PAGES} of {PAGES}" in summary for summary in summaries)
    assert len(live_shop.paths()) == len(set(live_shop.paths()))
    assert min(live_shop.gaps()) >= 0.03


def test_a_worker_that_dies_is_replaced_and_status_says_so(live_shop, tmp_path):
    with start_crawl(tmp_path) as run:
        assert live_shop.halfway.wait(120)
        (worker,) = (child for child in psutil.Process(run.pid).children() if has_a_store_open(child))
        worker.kill()
        assert f"{PAGES} of {PAGES}" in run.communicate()[0]
    assert len(live_shop.paths("/p/")) <= PAGES + 25
    assert "died and were replaced: 1" in pricedawn_command("-C", tmp_path, "status").stdout


def test_a_backup_taken_during_a_crawl_restores_to_a_store_that_carries_on(live_shop, tmp_path):
    archive, restored, backed_up = tmp_path / "backup.zip", tmp_path / "restored", threading.Event()
    live_shop.replies["/p/70"] = lambda _: backed_up.wait(25) and product_page("S70")
    with start_crawl(tmp_path) as run:
        assert live_shop.halfway.wait(120)
        back_up(tmp_path, archive)
        backed_up.set()
        run.communicate()
    assert pricedawn_command("-C", restored, "restore", archive).returncode == 0
    assert 15 <= len(records("-C", restored, "export", "offers", "--format", "jsonl")) <= 70
    pricedawn_command("-C", restored, "crawl")
    assert len(records("-C", restored, "export", "prices", "--format", "jsonl")) == PAGES
    assert "a store is here already" in pricedawn_command("-C", restored, "restore", archive).stderr


def test_a_backup_holds_the_files_that_the_settings_name_and_no_others(tmp_path):
    sites = 'andes = { price_list = "lists/andes.csv", prices_include_vat = false }'
    (tmp_path / "pricedawn.toml").write_text(settings_text(sites, more='[catalog]\ncosts = "costs.csv"'))
    named = {"catalog.csv", "costs.csv", "lists/andes.csv", "trends/rising.csv"}
    for name in {*named, "diary.txt"}:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("x")
    back_up(tmp_path, tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert set(archive.namelist()) == {*named, "pricedawn.toml", "pricedawn.db"}


def test_a_backup_can_be_sent_to_a_folder(live_shop, tmp_path):
    (tmp_path / "disk").mkdir()
    assert pricedawn_command("-C", tmp_path, "backup", tmp_path / "disk").returncode == 0
    assert len(list(tmp_path.glob("disk/pricedawn-*.zip"))) == 1


def test_a_restore_names_the_files_that_it_did_not_replace(live_shop, tmp_path):
    back_up(tmp_path, tmp_path / "backup.zip")
    pricedawn_command("-C", tmp_path / "new", "init")
    warning = pricedawn_command("-C", tmp_path / "new", "restore", tmp_path / "backup.zip").stderr
    assert ("pricedawn.toml" in warning, "catalog.csv" in warning) == (True, False)


def test_a_restore_revives_no_revoked_key_unless_it_is_asked_to(live_shop, tmp_path):
    pricedawn_command("-C", tmp_path, "api-key", "create", "agency")
    back_up(tmp_path, tmp_path / "backup.zip")
    assert "agency" in pricedawn_command("-C", tmp_path / "new", "restore", tmp_path / "backup.zip").stderr
    assert records("-C", tmp_path / "new", "api-key", "list", "--json") == []
    pricedawn_command("-C", tmp_path / "whole", "restore", "--keep-keys", tmp_path / "backup.zip")
    assert [key["name"] for key in records("-C", tmp_path / "whole", "api-key", "list", "--json")] == ["agency"]


def test_a_damaged_backup_restores_nothing(live_shop, tmp_path):
    pricedawn_command("-C", tmp_path, "backup")
    (archive,) = tmp_path.glob("backups/*")
    archive.write_bytes(archive.read_bytes()[:-30])
    assert "damaged" in pricedawn_command("-C", tmp_path / "new", "restore", archive).stderr
    assert list((tmp_path / "new").iterdir()) == []

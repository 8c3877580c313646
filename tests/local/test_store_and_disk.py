"""A lost or damaged store, a killed backup, a full disk and an oversized file."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from pricedawn.jobs import user_files
from pricedawn.language.errors import UserError
from pricedawn.language.problem import in_words
from pricedawn.local import disk, draft_file, folder_store
from pricedawn.local.backup import back_up, restore
from pricedawn.local.folder_store import CHECKED_MARK, open_folder_store
from pricedawn.model.machine import CrewRecord, Shortage
from pricedawn.store.protocol import DiskFull, StoreUnavailable
from pricedawn.store.tables.machine import CREW
from pricedawn.store.tables.offers import OFFERS
from tests.support.builders import make_offer, settings_text

PAGE = 4096


def offers(count):
    return [replace(make_offer(), external_id=f"o{number}") for number in range(count)]


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "shop").mkdir()
    (folder / "pricedawn.toml").write_text(settings_text())
    with closing(open_folder_store(folder)) as store:
        store.put(OFFERS, offers(500))
    return folder


def zero_a_page(path):
    with path.open("r+b") as file:
        file.seek(20 * PAGE)
        file.write(bytes(PAGE))


HARMS = {
    "emptied": lambda path: os.truncate(path, 0),
    "one byte": lambda path: os.truncate(path, 1),
    "halved": lambda path: os.truncate(path, path.stat().st_size // 2),
    "a page zeroed": zero_a_page,
    "an item garbled": lambda path: path.write_bytes(path.read_bytes().replace(b'"o77",', b'"o77"?')),
    "deleted": Path.unlink,
}


@pytest.mark.parametrize("harm", HARMS.values(), ids=HARMS)
def test_a_harmed_store_is_refused_with_a_way_back_that_works(folder, tmp_path, harm):
    archive = folder / "backups" / "pricedawn-1.zip"
    back_up(folder, archive)
    harm(folder / "pricedawn.db")
    with pytest.raises(StoreUnavailable, match=r"NEW_FOLDER restore .*pricedawn-1\.zip"):
        open_folder_store(folder)
    with pytest.raises(StoreUnavailable, match="restore"):
        back_up(folder, archive.with_name("pricedawn-2.zip"))
    assert list(archive.parent.iterdir()) == [archive]
    restore(archive, tmp_path / "new")
    with closing(open_folder_store(tmp_path / "new")) as store:
        assert len(list(store.scan(OFFERS))) == 500


def test_a_large_store_is_checked_daily_and_at_each_backup(folder, monkeypatch):
    monkeypatch.setattr(folder_store, "_ALWAYS_CHECKED_BYTES", 0)
    zero_a_page(folder / "pricedawn.db")
    open_folder_store(folder).close()
    with pytest.raises(StoreUnavailable, match="damaged"):
        back_up(folder, folder / "b.zip")
    with pytest.raises(StoreUnavailable, match="damaged"):
        open_folder_store(folder)
    a_day_ago = (folder / "pricedawn.toml").stat().st_mtime - 86400
    os.utime(folder / CHECKED_MARK, (a_day_ago, a_day_ago))
    with pytest.raises(StoreUnavailable, match="damaged"):
        open_folder_store(folder)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the next backup removes the draft")
@pytest.mark.parametrize("step", ["shutil.copyfileobj", "_files_to_keep"])
def test_a_killed_backup_leaves_nothing(folder, tmp_path, step):
    program = (
        "import os, sys, pathlib; from pricedawn.local import backup;"
        f"backup.{step} = lambda *_: os.kill(os.getpid(), 9); backup.back_up(*map(pathlib.Path, sys.argv[1:]))"
    )
    ended = subprocess.run([sys.executable, "-c", program, folder, tmp_path / "out" / "b.zip"], check=False)
    assert ended.returncode == -signal.SIGKILL
    assert list((tmp_path / "out").iterdir()) == []


def test_where_a_draft_needs_a_name_an_abandoned_one_is_removed(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(draft_file, "_open_unnamed", lambda _: None)
    (out := tmp_path / "out").mkdir()
    (out / ".pricedawn-old.part").touch()
    os.utime(out / ".pricedawn-old.part", (0, 0))
    back_up(folder, out / "b.zip")
    assert [(path.name, path.stat().st_mode & 0o777) for path in out.iterdir()] == [("b.zip", 0o600)]


def test_a_full_store_is_named_and_loses_nothing(folder):
    with closing(open_folder_store(folder)) as store:
        store._execute("PRAGMA max_page_count = 1")
        with pytest.raises(DiskFull, match=r"pricedawn\.db: the disk is full"):
            store.put(OFFERS, offers(2000))
        assert len(list(store.scan(OFFERS))) == 500


def test_a_crawl_that_stopped_for_room_is_a_notice_that_day_only(workspace, clock, monkeypatch):
    context = workspace()
    crew = CrewRecord(run="r", started_at=clock.now(), workers=1, host_limit=0, shed_for=(Shortage.DISK,))
    context.store.put(CREW, [crew])
    assert ["disco" in in_words(notice, "es") for notice in disk.disk_notices(context)] == [True]
    clock.advance(days=1)
    assert disk.disk_notices(context) == []
    monkeypatch.setattr(disk, "MIN_FREE_DISK", 2**60)
    assert [notice.code for notice in disk.disk_notices(context)] == ["disk.nearly_full"]


def test_an_oversized_file_is_refused_unread(workspace, monkeypatch):
    context = workspace()
    context.files.write("big.csv", b"x" * 11)
    monkeypatch.setattr(user_files, "MAX_BYTES", 10)
    monkeypatch.setattr(Path, "read_bytes", lambda _: pytest.fail("it was read"))
    with pytest.raises(UserError, match=r"big\.csv: larger than"):
        user_files.read_user_file(context, "big.csv")
    with pytest.raises(UserError, match=r"big\.csv: larger than"):
        user_files.read_named_file(Path(context.files.locate("big.csv")))

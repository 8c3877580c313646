"""A working folder in one zip file, and back."""

import filecmp
import shutil
import tempfile
import zipfile
import zlib
from contextlib import closing, suppress
from pathlib import Path

from pricedawn.language.errors import UserError
from pricedawn.local.workspace import read_settings
from pricedawn.settings.parse import SETTINGS_FILE
from pricedawn.settings.root import Settings
from pricedawn.store.file_names import KEPT_FOLDERS, SQLITE_STORE
from pricedawn.store.sqlite import SqliteStore

_PASSING = (".lock", ".part")


def back_up(folder: Path, archive: Path) -> None:
    """Safe during a crawl. The archive appears whole or not at all."""
    settings = read_settings(folder)
    if archive.exists():
        raise UserError(f"{archive}: the file exists. Choose another name.")
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=archive.parent, suffix=".part") as scratch:
        copy, draft = Path(scratch, SQLITE_STORE), Path(scratch, "backup.zip")
        with closing(SqliteStore(folder / SQLITE_STORE)) as store:
            store.copy_to(copy)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped:
            zipped.write(copy, SQLITE_STORE)
            for path in _files(folder, settings):
                with suppress(FileNotFoundError):  # a running job may replace its files
                    zipped.write(path, path.relative_to(folder))
        draft.chmod(0o600)  # it holds costs, and the key that signs links
        draft.replace(archive)


def restore(archive: Path, folder: Path) -> list[Path]:
    """Only into a folder with no store, so that no history is ever overwritten.

    Returns the files that were there already, and differ from the backup's.
    """
    if (folder / SQLITE_STORE).exists() or (folder / f"{SQLITE_STORE}-wal").exists():
        raise UserError(f"{folder / SQLITE_STORE}: a store is here already. Restore into a new folder, named with -C.")
    folder.mkdir(parents=True, exist_ok=True)
    kept = []
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        _unpack(archive, Path(scratch))
        # The store goes last: a restore that was cut short can be run again.
        for path in sorted(Path(scratch).rglob("*"), key=lambda path: path.name == SQLITE_STORE):
            target = folder / path.relative_to(scratch)
            if path.is_file() and not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(path, target)
            elif path.is_file() and not filecmp.cmp(path, target, shallow=False):
                kept.append(target)
    return kept


def _unpack(archive: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as zipped:
            if SQLITE_STORE not in zipped.namelist():
                raise UserError(f"{archive}: not a pricedawn backup, since it holds no {SQLITE_STORE}.")
            for member in zipped.infolist():
                Path(zipped.extract(member, folder)).chmod((member.external_attr >> 16) & 0o777 or 0o600)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise UserError(f"{archive}: the backup is damaged ({error}). Nothing was restored.") from None


def _files(folder: Path, settings: Settings) -> set[Path]:
    """Ours, and those in the folder that the settings name."""
    names = map(Path, (SETTINGS_FILE, *KEPT_FOLDERS, *settings.sources, settings.demand.google_trends))
    inside = [folder / name for name in names if name.parts and not name.is_absolute() and ".." not in name.parts]
    found = (path for root in inside for path in (root, *root.rglob("*")))
    return {path for path in found if path.is_file() and path.suffix not in _PASSING}

"""A working folder in one zip file, and back."""

import filecmp
import shutil
import tempfile
import zipfile
import zlib
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from pricedawn.language.errors import UserError
from pricedawn.local.draft_file import appearing_whole, scratch_file
from pricedawn.local.files import naming_a_full_disk
from pricedawn.local.folder_store import open_folder_store
from pricedawn.local.workspace import read_settings
from pricedawn.settings.parse import SETTINGS_FILE
from pricedawn.settings.root import Settings
from pricedawn.store.file_names import KEPT_FOLDERS, SQLITE_STORE
from pricedawn.store.sqlite import SqliteStore, take_out
from pricedawn.store.tables.api_keys import API_KEYS

_TEMPORARY_SUFFIXES = (".lock", ".part")


@dataclass(frozen=True, kw_only=True)
class Restored:
    """What a restore did not bring back."""

    kept_files: list[Path]  # they were there already, and differ from the backup's
    ended_keys: list[str]  # the API keys' names


def back_up(folder: Path, archive: Path) -> None:
    """Zip the folder's store and files. It is safe during a crawl, and the archive appears whole or not at all.

    Only its owner may read it, since it holds costs and the key that signs links. A damaged store is refused.
    """
    settings = read_settings(folder)
    if archive.exists():
        raise UserError(f"{archive}: the file exists. Choose another name.")
    with closing(open_folder_store(folder, always_check=True)) as store, naming_a_full_disk(archive):
        archive.parent.mkdir(parents=True, exist_ok=True)
        with (
            appearing_whole(archive) as draft,
            zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped,
        ):
            _zip_store(store, zipped, archive.parent)
            for path in _files_to_keep(folder, settings):
                with suppress(FileNotFoundError):  # a running job may replace its files
                    zipped.write(path, path.relative_to(folder))


def _zip_store(store: SqliteStore, zipped: zipfile.ZipFile, scratch_folder: Path) -> None:
    with scratch_file(scratch_folder) as (name, store_copy):
        store.copy_and_unlink(name)
        with zipped.open(SQLITE_STORE, "w", force_zip64=True) as member:
            shutil.copyfileobj(store_copy, member)


def restore(archive: Path, folder: Path, *, keep_keys: bool = False) -> Restored:
    """Unpack a backup. The folder must have no store, so that no history is ever overwritten.

    Its API keys end unless `keep_keys`, since it can't know which were revoked after it was made.
    """
    if (folder / SQLITE_STORE).exists() or (folder / f"{SQLITE_STORE}-wal").exists():
        raise UserError(f"{folder / SQLITE_STORE}: a store is here already. Restore into a new folder, named with -C.")
    folder.mkdir(parents=True, exist_ok=True)
    kept = []
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        _unpack(archive, Path(scratch))
        ended_keys = [] if keep_keys else take_out(Path(scratch) / SQLITE_STORE, API_KEYS)
        unpacked = [path for path in Path(scratch).rglob("*") if path.is_file()]
        # The store goes last, so that a restore that was cut short can be run again.
        for path in sorted(unpacked, key=lambda path: path.name == SQLITE_STORE):
            target = folder / path.relative_to(scratch)
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(path, target)
            elif not filecmp.cmp(path, target, shallow=False):
                kept.append(target)
    return Restored(kept_files=kept, ended_keys=sorted(key.name for key in ended_keys))


def _unpack(archive: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as zipped:
            if SQLITE_STORE not in zipped.namelist():
                raise UserError(f"{archive}: not a pricedawn backup, since it holds no {SQLITE_STORE}.")
            for member in zipped.infolist():
                path = Path(zipped.extract(member, folder))
                permissions = (member.external_attr >> 16) & 0o777  # a zip keeps the Unix mode in the high bits
                path.chmod(permissions or 0o600)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise UserError(f"{archive}: the backup is damaged ({error}). Nothing was restored.") from None


def _files_to_keep(folder: Path, settings: Settings) -> set[Path]:
    """Find the files that we write, and those in the folder that the settings name."""
    found: set[Path] = set()
    for name in (SETTINGS_FILE, *KEPT_FOLDERS, *settings.sources, settings.demand.google_trends):
        if _stays_inside(Path(name)):
            found.add(folder / name)
            found.update((folder / name).rglob("*"))
    return {path for path in found if path.is_file() and path.suffix not in _TEMPORARY_SUFFIXES}


def _stays_inside(name: Path) -> bool:
    return bool(name.parts) and not name.is_absolute() and ".." not in name.parts

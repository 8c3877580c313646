"""The secret that signs links."""

import os
import secrets
import tempfile
from pathlib import Path

from pricedawn.jobs.context import Context
from pricedawn.language.errors import UserError
from pricedawn.store.file_names import LINK_SECRET

_MIN_LENGTH = 16


def link_secret(context: Context) -> bytes:
    """Give the secret that the settings name. If it is not set, a working folder makes and keeps its own."""
    place = context.settings.web.secret
    secret = context.secrets.get(place)
    if not secret:
        is_working_folder = Path(context.files.locate("")).is_dir()
        if not is_working_folder:
            raise UserError(f"Links can't be signed, since the secret {place} is not set.")
        place = context.files.locate(LINK_SECRET)
        secret = _secret_in_file(Path(place))
    if len(secret) < _MIN_LENGTH:
        raise UserError(f"{place}: too short to sign links with. Use at least {_MIN_LENGTH} random characters.")
    return secret.encode()


def _secret_in_file(path: Path) -> str:
    if not path.exists():
        _create_secret_file(path)
    return path.read_text(encoding="utf-8", errors="replace").strip()


def _create_secret_file(path: Path) -> None:
    """Write a random secret that only the file's owner can read. Of two processes that try at once, the first wins."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=path.parent, suffix=".part")
    draft = Path(name)
    try:
        with os.fdopen(handle, "w") as file:
            file.write(secrets.token_urlsafe(32))
        _move_unless_there(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _move_unless_there(draft: Path, path: Path) -> None:
    try:
        path.hardlink_to(draft)
    except FileExistsError:
        return
    except OSError:  # a disk with no hard links
        draft.replace(path)

"""The secret that signs links."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from pricedawn.jobs.context import Context
from pricedawn.language.errors import UserError
from pricedawn.store.file_names import LINK_SECRET

_SHORTEST = 16


def link_secret(context: Context) -> bytes:
    """The runtime's. A working folder makes and keeps its own when there is none."""
    place = context.settings.web.secret
    if not (secret := context.secrets.get(place)):
        if not Path(context.files.locate("")).is_dir():
            raise UserError(f"Links can't be signed, since the secret {place} is not set.")
        place = context.files.locate(LINK_SECRET)
        secret = _kept_secret(Path(place))
    if len(secret) < _SHORTEST:
        raise UserError(f"{place}: too short to sign links with. Use at least {_SHORTEST} random characters.")
    return secret.encode()


def _kept_secret(path: Path) -> str:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(dir=path.parent, suffix=".part")  # readable by its owner alone
        draft = Path(name)
        try:
            with os.fdopen(handle, "w") as file:
                file.write(secrets.token_urlsafe(32))
            try:
                with suppress(FileExistsError):  # of two processes that start at once, the first one's stays
                    path.hardlink_to(draft)
            except OSError:  # a disk with no hard links
                draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return path.read_text(encoding="utf-8", errors="replace").strip()

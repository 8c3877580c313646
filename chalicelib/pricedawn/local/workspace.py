"""Open a working folder."""

import os
from pathlib import Path

from pricedawn.jobs.context import Context, SystemClock
from pricedawn.language.errors import UserError
from pricedawn.local.files import Folder
from pricedawn.local.mail import mail_sender
from pricedawn.model.clock import Clock
from pricedawn.settings.parse import SETTINGS_FILE, parse_settings
from pricedawn.settings.root import Settings
from pricedawn.store.file_names import SQLITE_STORE
from pricedawn.store.sqlite import SqliteStore


class EnvironmentSecrets:
    def get(self, name: str) -> str | None:
        return os.environ.get(name) or None


def read_settings(folder: Path) -> Settings:
    files = Folder(folder)
    place = files.locate(SETTINGS_FILE)
    if (content := files.read(SETTINGS_FILE)) is None:
        raise UserError(f"{place}: no such file. Run `pricedawn init`, or name the folder with -C.")
    return parse_settings(content, place)


def open_workspace(folder: Path, clock: Clock | None = None, settings: Settings | None = None) -> Context:
    """The caller closes the context's store."""
    files, secrets = Folder(folder), EnvironmentSecrets()
    settings = settings or read_settings(folder)
    return Context(
        settings=settings,
        store=SqliteStore(folder / SQLITE_STORE),
        files=files,
        secrets=secrets,
        clock=clock or SystemClock(),
        send_mail=mail_sender(settings, secrets),
    )

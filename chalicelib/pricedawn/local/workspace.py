"""Open a working folder."""

import os
from pathlib import Path

from pricedawn.jobs.context import Context, SystemClock, read_settings_file
from pricedawn.local.files import Folder
from pricedawn.local.folder_store import open_folder_store
from pricedawn.local.mail import mail_sender
from pricedawn.model.clock import Clock
from pricedawn.settings.parse import SETTINGS_FILE, parse_settings
from pricedawn.settings.root import Settings


class EnvironmentSecrets:
    def get(self, name: str) -> str | None:
        return os.environ.get(name) or None


def read_settings(folder: Path) -> Settings:
    files = Folder(folder)
    return parse_settings(read_settings_file(files), files.locate(SETTINGS_FILE))


def open_workspace(folder: Path, clock: Clock | None = None, settings: Settings | None = None) -> Context:
    """Open the folder's settings, store and files. The caller closes the context's store."""
    secrets = EnvironmentSecrets()
    settings = settings or read_settings(folder)
    return Context(
        settings=settings,
        store=open_folder_store(folder),
        files=Folder(folder),
        secrets=secrets,
        clock=clock or SystemClock(),
        send_mail=mail_sender(settings, secrets),
    )

"""The demo's merchant, with a folder and a command line."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pricedawn.demo.story import set_up
from pricedawn.language.errors import UserError
from pricedawn.settings.parse import SETTINGS_FILE, parse_settings

RECIPIENT, BUYER = "prices@aurora.example", "buying@aurora.example"
HAIR_BUYER = "cabello@aurora.example"  # reads the demo's watchlist
WATCHER = "alerts@aurora.example"


@dataclass(frozen=True)
class Merchant:
    folder: Path
    stage: str | None = None

    def move_in(self, shops: dict[str, str], began: datetime, delay: int) -> None:
        """The night opened a moment ago, and its report is hours away."""
        set_up(self.folder, shops)
        self._edit("delay = 0 ", f'start = "{self._clock_time(began - timedelta(minutes=1))}"\ndelay = {delay} ')
        later = self._clock_time(began + timedelta(hours=3))
        self._edit("[sites]", f'[report]\nto = ["{RECIPIENT}"]\nat = "{later}"\n\n[sites]')
        self._edit("[opportunities]", f'[opportunities]\nto = ["{BUYER}"]')
        if self.stage:
            self._edit("max_minutes = 4", "max_minutes = 60")

    def move_report_to(self, instant: datetime) -> None:
        old = parse_settings((self.folder / SETTINGS_FILE).read_bytes()).report.at
        self._edit(f'at = "{old:%H:%M}"', f'at = "{self._clock_time(instant)}"')

    @contextmanager
    def watching(self, rival: str, *, webhook: str, webhook_key: str) -> Iterator[None]:
        """For a while, the stack has a watchlist of that rival's products, which is due about once a minute."""
        watchlist = (
            f'[watch.rehearsed]\nsite = "{rival}"\nevery_hours = 0.02\nto = ["{WATCHER}"]\n'
            f'webhook = "{webhook}"\nwebhook_key = "{webhook_key}"\n\n[sites]'
        )
        self._edit("[sites]", watchlist)
        self.run("upload", "settings")
        yield
        self._edit(watchlist, "[sites]")
        self.run("upload", "settings")

    def run(self, *arguments: str) -> str:
        where = ["-C", str(self.folder), *(["--stage", self.stage] if self.stage else [])]
        done = subprocess.run([sys.executable, "-m", "pricedawn", *where, *arguments], capture_output=True, text=True)
        if done.returncode:
            raise UserError(f"`pricedawn {' '.join(arguments)}` failed:\n{done.stderr}")
        return done.stdout

    def records(self, *arguments: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.run(*arguments).splitlines()]

    def export(self, table: str, *fields: str) -> list[str]:
        records = self.records("export", table, "--format", "jsonl")
        return sorted(json.dumps([record[name] for name in fields]) for record in records)

    def _clock_time(self, instant: datetime) -> str:
        zone = parse_settings((self.folder / SETTINGS_FILE).read_bytes()).shop.timezone
        return f"{instant.astimezone(ZoneInfo(zone)):%H:%M}"

    def _edit(self, old: str, new: str) -> None:
        path = self.folder / SETTINGS_FILE
        text = path.read_text(encoding="utf-8")
        if old not in text:
            raise UserError(f"The demo's settings no longer say {old!r}.")
        path.write_text(text.replace(old, new, 1), encoding="utf-8")

"""Run a command, and count the CPU time of every process that it starts."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_ADOPT_ORPHANS = 36  # Linux's PR_SET_CHILD_SUBREAPER
_ROOT = Path(__file__).parent.parent


def cpu_seconds(command: list[str], watch: Callable[[subprocess.Popen[bytes]], None] | None = None) -> float:
    """Give the user and system time of the command and all its descendants. The caller may have no other children.

    `watch` is called with the running command. Python may keep compiled modules, as it does for an installed program.
    """
    if sys.platform == "linux":  # elsewhere, a process that outlives its parent is not counted
        ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1)
    environment = dict(os.environ)
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    before = _time_of_children()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=_ROOT, env=environment, stdout=quiet, stderr=quiet) as process:
        if watch:
            watch(process)
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} ended with exit code {process.returncode}.")
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return _time_of_children() - before


def crawl_command(folder: Path) -> list[str]:
    """Give `pricedawn crawl` as it is installed beside this Python."""
    return [str(Path(sys.executable).with_name("pricedawn")), "-C", str(folder), "crawl"]


def _time_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system

"""Install ministack and run it on loopback."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import requests

from infrastructure.release.program import step
from infrastructure.release.template import ROOT
from pricedawn.language.errors import UserError

T = TypeVar("T")

_REQUIREMENTS = Path(__file__).with_name("requirements.txt")


@contextmanager
def emulator(interpreter: str, folder: Path) -> Iterator[str]:
    """Gives its address. From then on, every AWS client of this process and its children goes there."""
    python, port = _install(interpreter), _free_port()
    address = f"http://127.0.0.1:{port}"
    _forget_real_account(address)
    settings = {
        "BIND_HOST": "127.0.0.1",
        "GATEWAY_PORT": str(port),
        "MINISTACK_HOST": "127.0.0.1",
        "SFTP_ENABLED": "0",
        "IOT_MTLS_ENABLED": "0",
        "LAMBDA_EXECUTOR": "local",
        "TMPDIR": str(folder),
        "PYTHONPATH": "",  # the functions must run from the zip
    }
    with (folder / "emulator.log").open("wb") as log:
        command = [str(python), "-m", "ministack"]
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | settings, stdout=log, stderr=log, start_new_session=True
        )
    try:
        wait_until("the emulator answers", lambda: _answers(address))
        yield address
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # the group that it leads holds the functions too
        process.wait()


def wait_until(what: str, check: Callable[[], T | None], seconds: float = 900) -> T:
    give_up = time.monotonic() + seconds
    while not (found := check()):
        if time.monotonic() > give_up:
            raise UserError(f"Waited {seconds:.0f} seconds in vain until {what}.")
        time.sleep(1)
    return found


def _install(interpreter: str) -> Path:
    venv = ROOT / "build/emulator"
    python, stamp = venv / "bin/python", venv / "installed"
    wanted = f"{interpreter}\n{_REQUIREMENTS.read_text(encoding='utf-8')}"
    if not stamp.is_file() or stamp.read_text(encoding="utf-8") != wanted:
        step(f"Installing the emulator into {venv}")
        make = [interpreter, "-m", "venv", "--clear", str(venv)]
        for command in (make, [str(python), "-Im", "pip", "install", "-r", str(_REQUIREMENTS)]):
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                raise UserError(f"The emulator could not be installed:\n{done.stderr}")
        stamp.write_text(wanted, encoding="utf-8")
    return python


def _forget_real_account(address: str) -> None:
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(
        AWS_ENDPOINT_URL=address,
        AWS_ACCESS_KEY_ID="test",
        AWS_SECRET_ACCESS_KEY="test",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        no_proxy="127.0.0.1",
    )


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _answers(address: str) -> bool:
    try:
        return requests.get(f"{address}/_ministack/health", timeout=2).ok
    except requests.RequestException:
        return False

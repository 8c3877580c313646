"""Install the libraries for Lambda's Python and Linux, whatever this machine has.

Chalice would choose wheels for the Python that it runs under, and leave out those that it can't find.
"""

import ast
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import Requirement

from infrastructure.release.template import ROOT
from pricedawn.language.errors import UserError

_PLATFORMS = [f"manylinux_2_{glibc}_x86_64" for glibc in range(34, 16, -1)] + ["manylinux2014_x86_64"]
_SERVICES = {"dynamodb", "lambda", "s3", "secretsmanager", "sesv2", "sqs", "sts"}
_FOR_THE_TERMINAL = {"annotated-doc", "click", "markdown-it-py", "mdurl", "pygments", "rich", "shellingham", "typer"}
_PLAIN_PYTHON_WITH_NO_WHEEL = ("jstyleson",)  # extruct imports it
_NOT_IN_VENDOR = {"pricedawn", "chalice", "compression"}  # Chalice adds itself; the last is part of Python 3.14


def install_libraries(vendor: Path, python: str) -> None:
    wanted = vendor.with_name("wanted.txt")
    wanted.write_text("\n".join(_requirements(python)), encoding="utf-8")
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--no-compile", "--only-binary=:all:"]
    options += [f"--no-binary={name}" for name in _PLAIN_PYTHON_WITH_NO_WHEEL]
    target = [f"--python-version={python}", "--implementation=cp", *(f"--platform={name}" for name in _PLATFORMS)]
    command = [sys.executable, "-m", "pip", "install", *options, *target, f"--target={vendor}", f"-r{wanted}"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise UserError(f"The libraries for Lambda could not be installed:\n{done.stderr}")
    unused = [path for path in (vendor / "botocore/data").iterdir() if path.is_dir() and path.name not in _SERVICES]
    for folder in (*unused, vendor / "bin", *vendor.glob("numpy/**/tests")):
        shutil.rmtree(folder, ignore_errors=True)


def missing_libraries(project: Path) -> set[str]:
    """Find what our code imports, inside functions too, and the zip would lack. This needs no second Python."""
    present = {path.name.partition(".")[0] for path in (project / "vendor").iterdir()}
    imported = {name for path in (project / "chalicelib").rglob("*.py") for name in _imports(path)}
    return imported - present - sys.stdlib_module_names - _NOT_IN_VENDOR


def _requirements(python: str) -> Iterator[str]:
    lambda_has = {
        "python_version": python,
        "python_full_version": f"{python}.99",
        "sys_platform": "linux",
        "platform_system": "Linux",
        "platform_machine": "x86_64",
        "os_name": "posix",
    }
    for line in (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines():
        if not line.strip() or line.startswith("#"):
            continue
        wanted = Requirement(line)
        needed = wanted.name not in _FOR_THE_TERMINAL
        if needed and (not wanted.marker or wanted.marker.evaluate(lambda_has)):
            yield f"{wanted.name}{wanted.specifier}"


def _imports(path: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]

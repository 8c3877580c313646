"""Build the template and the zip."""

import argparse
import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from infrastructure.release.libraries import install_libraries, missing_libraries
from infrastructure.release.program import run, step
from infrastructure.release.template import TEMPLATE, ZIP, chalice_package, lay_out
from pricedawn.language.errors import UserError

LAMBDA_PYTHON = "3.13"
MAX_MIB = 200
_IMPORT_EVERYTHING = """
import importlib, pkgutil, sys
sys.path.insert(0, ".")
import app, pricedawn
for module in pkgutil.walk_packages(pricedawn.__path__, "pricedawn."):
    importlib.import_module(module.name)
"""


def package(out: Path, python: str = LAMBDA_PYTHON) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        project, built = Path(scratch, "project"), Path(scratch, "built")
        lay_out(project)
        step(f"Installing the libraries for Python {python} on Lambda")
        install_libraries(project / "vendor", python)
        missing = missing_libraries(project)
        if missing:
            raise UserError(
                f"The zip would lack {', '.join(sorted(missing))}. Add to pyproject.toml, then scripts/lock."
            )
        step("Running chalice package")
        chalice_package(project, built, python)
        interpreter = lambda_interpreter(python)
        if interpreter:
            step("Importing every module from the zip")
            _prove_and_compile(built / ZIP, Path(scratch, "unzipped"), interpreter)
        else:
            step(f"No Python {python} for x86-64 Linux is here: the zip's imports were checked by name only")
        mib = _unzipped_mib(built / ZIP)
        if mib >= MAX_MIB:
            raise UserError(f"The zip holds {mib:.0f} MiB, and must stay under {MAX_MIB}.")
        shutil.copytree(built, out, dirs_exist_ok=True)
    step(f"Wrote {out / TEMPLATE} and {out / ZIP} ({mib:.0f} MiB unzipped)")


def lambda_interpreter(version: str) -> str | None:
    """Find a Python of this machine that can run the zip."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        return None
    installed = [f".pyenv/versions/{version}.*/bin/python", f".local/share/uv/python/cpython-{version}.*/bin/python3"]
    found = [path for pattern in installed for path in sorted(Path.home().glob(pattern))]
    for candidate in filter(None, (sys.executable, shutil.which(f"python{version}"), *found)):
        said = subprocess.run([candidate, "--version"], capture_output=True, text=True).stdout
        if said.startswith(f"Python {version}."):
            return str(candidate)
    return None


def _prove_and_compile(archive: Path, unzipped: Path, interpreter: str) -> None:
    """Import every module from the zip, and add the bytecode to it.

    Lambda can't write bytecode beside the code, so each cold start would compile all that it imports.
    """
    shutil.unpack_archive(archive, unzipped)
    done = subprocess.run([interpreter, "-ISc", _IMPORT_EVERYTHING], cwd=unzipped, capture_output=True, text=True)
    if done.returncode:
        raise UserError(f"The zip can't be imported:\n{done.stderr}")
    compiled = sorted(unzipped.rglob("*.pyc"))
    sources = "\n".join(str(path.parent.with_name(f"{path.name.partition('.')[0]}.py")) for path in compiled)
    again = [interpreter, "-ISm", "compileall", "-qf", "--invalidation-mode=checked-hash", f"-s{unzipped}", "-i-"]
    subprocess.run(again, input=sources, text=True, check=True)  # a zip keeps no exact times to check them by
    with zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED) as opened:
        for path in compiled:
            entry = zipfile.ZipInfo(path.relative_to(unzipped).as_posix())
            entry.external_attr = 0o100644 << 16
            opened.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)


def _unzipped_mib(archive: Path) -> float:
    with zipfile.ZipFile(archive) as opened:
        return sum(entry.file_size for entry in opened.infolist()) / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/package", description=__doc__)
    parser.add_argument("out", metavar="OUT", type=Path, help=f"the folder for {TEMPLATE} and {ZIP}")
    package(parser.parse_args().out)


if __name__ == "__main__":
    run(main)

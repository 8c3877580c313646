"""Run `chalice package` with the YAML files of infrastructure/ merged in."""

import json
import os
import shutil
import subprocess
import sys
from functools import reduce
from pathlib import Path
from typing import Any

import yaml
from chalice.package import TemplateDeepMerger, YAMLTemplateSerializer

from pricedawn.language.errors import UserError

ROOT = Path(__file__).resolve().parents[2]
TEMPLATE, ZIP = "sam.yaml", "deployment.zip"


def lay_out(project: Path) -> None:
    """Make a Chalice project with only what Lambda runs. It has no requirements: its libraries go in vendor/."""
    shutil.copytree(ROOT / ".chalice", project / ".chalice", ignore=shutil.ignore_patterns("deploy*"))
    shutil.copy(ROOT / "app.py", project)
    shutil.copytree(ROOT / "chalicelib", project / "chalicelib", ignore=shutil.ignore_patterns("__pycache__"))
    for unused in ("cli", "demo", "local"):
        shutil.rmtree(project / "chalicelib/pricedawn" / unused)
    for unused in ("__main__.py", "api.py"):
        (project / "chalicelib/pricedawn" / unused).unlink()


def chalice_package(project: Path, out: Path, python: str) -> None:
    for path in filter(Path.is_file, project.rglob("*")):
        path.chmod(0o644)  # the zip keeps the modes that the umask gave, and Lambda reads it as another user
    merged = project / "infrastructure.json"
    merged.write_text(json.dumps(infrastructure()), encoding="utf-8")
    # Chalice calls no service here, but wants a region, and would look for credentials.
    offline = {"AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true", "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", "import sys, chalice.cli; sys.exit(chalice.cli.main())", "package"]
    done = subprocess.run(
        [*command, "--merge-template", merged, project / "out"],
        cwd=project,
        env={**os.environ, **offline},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise UserError(f"chalice package failed:\n{done.stdout}{done.stderr}")
    template = json.loads((project / "out/sam.json").read_text(encoding="utf-8"))
    for function in functions(template).values():
        function["Runtime"] = f"python{python}"  # Chalice names the Python that it runs under
    out.mkdir(parents=True, exist_ok=True)
    shutil.move(project / "out" / ZIP, out / ZIP)
    (out / TEMPLATE).write_text(yaml.safe_dump(template, width=120), encoding="utf-8")


def infrastructure() -> dict[str, Any]:
    paths = sorted((ROOT / "infrastructure").glob("*.yaml"))
    parts = (YAMLTemplateSerializer().load_template(path.read_text(encoding="utf-8"), str(path)) for path in paths)
    return reduce(TemplateDeepMerger().merge, parts)


def read_template(out: Path) -> dict[str, Any]:
    template: dict[str, Any] = yaml.safe_load((out / TEMPLATE).read_text(encoding="utf-8"))
    return template


def functions(template: dict[str, Any]) -> dict[str, dict[str, Any]]:
    resources = template["Resources"].items()
    return {name: each["Properties"] for name, each in resources if each["Type"] == "AWS::Serverless::Function"}

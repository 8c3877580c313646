"""What each function does before its first call to AWS: import its code from the zip, and make its clients.

Usage: python -m benchmarks.cold_start OUT, where OUT is what scripts/package wrote.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from infrastructure.release.package import LAMBDA_PYTHON, lambda_interpreter
from infrastructure.release.template import ZIP

_ROUNDS = 5
_START = """
import importlib, sys, time
sys.path.insert(0, ".")
import app
importlib.import_module(f"pricedawn.aws.{sys.argv[1]}")
imported = time.process_time()
from pricedawn.aws.clients import client
from pricedawn.store.dynamodb_item import rows_of
client("s3"), client("lambda"), rows_of("table")[0]._get_connection().connection.client
peak = next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(imported, time.process_time(), int(peak) / 1024)
"""
_OFFLINE = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    archive = parser.parse_args().out / ZIP
    python = lambda_interpreter(LAMBDA_PYTHON) or sys.exit(f"This needs Python {LAMBDA_PYTHON} on x86-64 Linux.")
    with tempfile.TemporaryDirectory() as folder:
        shutil.unpack_archive(archive, folder)
        for function in ("dispatcher", "fetcher", "worker", "morning", "web"):
            command = [python, "-ISBc", _START, function]
            runs = [subprocess.check_output(command, cwd=folder, env=_OFFLINE).split() for _ in range(_ROUNDS)]
            imports, total, mib = (median(map(float, column)) for column in zip(*runs, strict=True))
            print(f"{function}: imports {imports:.2f} CPU-s, with clients {total:.2f} CPU-s, {mib:.0f} MiB")


if __name__ == "__main__":
    main()

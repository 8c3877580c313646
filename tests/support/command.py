import json
import os
import subprocess
import sys
from pathlib import Path

import pricedawn

COMMAND = [sys.executable, "-m", "pricedawn"]


def environment(**more):
    return {**os.environ, "PYTHONPATH": str(Path(pricedawn.__file__).parent.parent), **more}


def pricedawn_command(*args, env=None, **options):
    """Run the command as a user does."""
    return subprocess.run(
        [*COMMAND, *map(str, args)], env=environment(**env or {}), capture_output=True, text=True, **options
    )


def records(*args):
    done = pricedawn_command(*args)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]

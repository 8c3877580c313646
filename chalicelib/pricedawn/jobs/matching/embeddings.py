"""Kept for the deployment scripts of release 0.1. Matching uses no embedding model."""

from pathlib import Path

from pricedawn.jobs.context import Context


def ensure_model(context: Context, folder: Path = Path()) -> str | None:
    """Say that a deployment needs no model."""
    return None

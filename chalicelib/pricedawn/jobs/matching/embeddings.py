"""The embedding model: prepared once, kept among the files, and never downloaded by a night's work."""

import logging
import zipfile
from pathlib import Path

from pricedawn.jobs.context import Context, Files
from pricedawn.language.errors import UserError
from pricedawn.match.embedding import Embedder
from pricedawn.match.pretrained import make_embedder
from pricedawn.store.file_names import EMBEDDING_MODEL

log = logging.getLogger(__name__)


def prepare_model(files: Files, source: str, folder: Path = Path()) -> Embedder:
    """From a name on Hugging Face, or a folder relative to `folder`. A failure leaves the earlier model in place."""
    embedder = make_embedder(source, folder)
    files.write(EMBEDDING_MODEL, embedder.to_bytes())
    return embedder


def ensure_model(context: Context, folder: Path = Path()) -> str | None:
    """For a deployment: prepare the model in the settings unless it is there. A failure is only a warning."""
    matching = context.settings.matching
    if not matching.embeddings:
        return None
    held = load_model(context.files)
    if held and (held.name == matching.model or "model" not in matching.model_fields_set):
        return held.name
    try:
        return prepare_model(context.files, matching.model, folder).name
    except UserError as error:
        log.warning("%s Matching will go on %s.", error, f"with {held.name}" if held else "without embeddings")
        return held.name if held else None


def load_model(files: Files) -> Embedder | None:
    if (content := files.read(EMBEDDING_MODEL)) is None:
        return None
    try:
        return Embedder.from_bytes(content)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        log.warning("%s is damaged. Run `pricedawn model` again.", files.locate(EMBEDDING_MODEL))
        return None

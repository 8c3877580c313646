"""Keep the matcher's work on two lists in a file, so that the next run compares only what has changed."""

from pricedawn.jobs.context import Files
from pricedawn.match.embedding import Embedder
from pricedawn.match.memory import Memory
from pricedawn.match.pairing import Pairing


def load_memory(files: Files, name: str, embedder: Embedder | None) -> Memory | None:
    """Read the last run's work. None if there is none that is still of use."""
    content = files.read(name)
    if not content:
        return None
    return Memory.from_bytes(content, embedder)


def save_memory(files: Files, name: str, pairing: Pairing) -> None:
    """Write this run's work, if it did any."""
    if pairing.changed:
        files.write(name, pairing.memory.to_bytes(pairing.embedder))

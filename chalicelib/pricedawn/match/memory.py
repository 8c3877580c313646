"""What one run leaves for the next, and its file."""

import hashlib
import io
import json
import zipfile
from dataclasses import dataclass, field, fields
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

import numpy as np

from pricedawn.match.corpus import Corpus
from pricedawn.match.embedding import Embedder
from pricedawn.match.pairs import Pairs
from pricedawn.match.wording import Aliases


@dataclass(frozen=True)
class Memory:
    ours: Corpus
    theirs: Corpus
    pairs: Pairs
    aliases: Aliases  # that the pairs were compared with
    size: int  # of both lists, when every pair was last compared

    @classmethod
    def blank(cls, embedder: Embedder | None) -> "Memory":
        return cls(Corpus.of([], [], embedder), Corpus.of([], [], embedder), Pairs.none(), {}, 0)

    @classmethod
    def from_bytes(cls, content: bytes, embedder: Embedder | None) -> "Memory | None":
        """None if the file is damaged, or comes from other rules or another model: the work is then done again."""
        try:
            with np.load(io.BytesIO(content)) as saved:
                version, size, aliases = json.loads(str(saved["about"]))
                if version != version_of(embedder):
                    return None
                ours, theirs, pairs = (
                    {each.name: saved[f"{part}.{each.name}"] for each in fields(kind)}
                    for part, kind in (("ours", Corpus), ("theirs", Corpus), ("pairs", Pairs))
                )
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return None
        frozen = {word: frozenset(others) for word, others in aliases.items()}
        return cls(Corpus(**ours), Corpus(**theirs), Pairs(**pairs), frozen, size)

    def to_bytes(self, embedder: Embedder | None) -> bytes:
        parts = {"ours": self.ours, "theirs": self.theirs, "pairs": self.pairs}
        arrays = {f"{part}.{name}": array for part, value in parts.items() for name, array in vars(value).items()}
        about = [version_of(embedder), self.size, {word: sorted(others) for word, others in self.aliases.items()}]
        buffer = io.BytesIO()
        np.savez(buffer, about=json.dumps(about), **arrays)
        return buffer.getvalue()


@dataclass
class MarketMemory:
    """The work that one night leaves for the next. Losing it costs only time."""

    shops: dict[str, bytes] = field(default_factory=dict)
    changed: bool = False  # since it was read: worth saving

    @classmethod
    def from_bytes(cls, content: bytes) -> "MarketMemory":
        """Read a saved memory. A damaged one gives a blank memory."""
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as saved:
                return cls({name: saved.read(name) for name in saved.namelist()})
        except zipfile.BadZipFile:
            return cls()

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as saved:
            for name, content in self.shops.items():
                saved.writestr(name, content)
        return buffer.getvalue()


def version_of(embedder: Embedder | None) -> str:
    return f"{rules_digest()} {embedder.version if embedder else ''}"


@cache
def rules_digest() -> str:
    """Hash the matcher's code, words and weights, so that no upgrade can leave stale evidence in use."""
    return digest_of_sources(files("pricedawn.match"), files("pricedawn.text"))


def digest_of_sources(*folders: Traversable) -> str:
    """Hash the code and data files in these folders, at any depth."""
    digest = hashlib.sha256()
    for folder in folders:
        for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
            if entry.is_dir() and entry.name != "__pycache__":
                digest.update(digest_of_sources(entry).encode())
            elif entry.name.endswith((".py", ".toml", ".json")):
                digest.update(entry.read_bytes())
    return digest.hexdigest()[:16]

"""What one run leaves for the next, and its file."""

import hashlib
import io
import zipfile
from dataclasses import dataclass, field, fields
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

import numpy as np

from pricedawn.match.search.corpus import Corpus
from pricedawn.match.search.pairs import Pairs


@dataclass(kw_only=True)
class MarketMemory:
    """The titles that were read and the pairs that were compared. Losing it costs only time."""

    corpus: Corpus = field(default_factory=Corpus.blank)
    pairs: Pairs = field(default_factory=Pairs.blank)
    size: int = 0  # of the market, when every pair was last compared
    changed: bool = False  # since it was read, so it is worth saving

    @classmethod
    def from_bytes(cls, content: bytes) -> "MarketMemory":
        """Read a saved memory. One that is damaged, or comes from other rules, gives a blank memory."""
        try:
            with np.load(io.BytesIO(content)) as saved:
                if str(saved["rules"]) != rules_digest():
                    return cls()
                corpus = Corpus(**{each.name: saved[f"corpus.{each.name}"] for each in fields(Corpus)})
                pairs = Pairs(**{each.name: saved[f"pairs.{each.name}"] for each in fields(Pairs)})
                return cls(corpus=corpus, pairs=pairs, size=int(saved["size"]))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return cls()

    def to_bytes(self) -> bytes:
        arrays = {f"corpus.{each.name}": getattr(self.corpus, each.name) for each in fields(Corpus)}
        arrays |= {f"pairs.{each.name}": getattr(self.pairs, each.name) for each in fields(Pairs)}
        buffer = io.BytesIO()
        np.savez(buffer, rules=rules_digest(), size=self.size, **arrays)
        return buffer.getvalue()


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
            elif entry.name.endswith((".py", ".toml", ".json", ".txt")):
                digest.update(entry.read_bytes())
    return digest.hexdigest()[:16]

"""An invented embedding model, so that the rehearsal deploys one with no download."""

import json
from pathlib import Path
from string import ascii_lowercase, digits

import numpy as np

_WIDTH = 64


def invent_model(folder: Path) -> str:
    """A random vector for each letter and digit. It knows nothing, but is the same for both runtimes."""
    pieces = [mark + character for mark in ("", "##") for character in ascii_lowercase + digits]
    vocabulary = {piece: row for row, piece in enumerate(pieces)}
    tokenizer = {"model": {"type": "WordPiece", "continuing_subword_prefix": "##", "vocab": vocabulary}}
    table = np.random.default_rng(0).normal(size=(len(pieces), _WIDTH)).astype("<f4")
    tensors = {"embeddings": {"dtype": "F32", "shape": table.shape, "data_offsets": [0, table.nbytes]}}
    header = json.dumps(tensors).encode()
    folder.mkdir()
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer), encoding="utf-8")
    (folder / "model.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + table.tobytes())
    return str(folder)

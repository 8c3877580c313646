"""Make an embedder from a pretrained model's table of token vectors, on Hugging Face or in a folder."""

import json
import math
import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pricedawn.language.errors import UserError
from pricedawn.match.embedding import WORD_START, Embedder
from pricedawn.text.tokens import fold

DIMENSIONS = 64
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_TABLE_NAME = re.compile(r"(^|\.)(word_embeddings\.weight|embedding\.weight|embeddings)$")
_PIECE = re.compile(f"{WORD_START}?([a-z]+|[0-9]+)")
_TYPES = {"F32": "<f4", "F16": "<f2"}
_MOST_JSON = 50_000_000
_ROWS_AT_ONCE = 20_000
_PATIENCE = (4, 20)  # seconds to connect, and of silence

Read = Callable[[str, int, int], bytes]
"""Up to so many bytes of one of the model's files, from an offset."""


def make_embedder(source: str, folder: Path = Path()) -> Embedder:
    """`source` is a folder, relative to `folder`, or else a name on the hub. Only the token table is downloaded."""
    place = folder / Path(source).expanduser()
    if not place.is_dir() and not _HUB_NAME.fullmatch(source):
        raise UserError(f'"{source}" is neither a folder nor a model\'s name, such as "publisher/model".')
    read = partial(_read_file, place) if place.is_dir() else partial(_download, source)
    try:
        rows = _pieces(json.loads(read("tokenizer.json", 0, _MOST_JSON))["model"])
        table = np.concatenate(list(_table_rows(read, np.array(list(rows.values())))))
        if len(table) != len(rows) or not np.isfinite(table).all():
            raise ValueError("the table does not fit the tokenizer")
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration, OverflowError):
        raise UserError(
            f"{source}: no model that pricedawn can use. It needs a WordPiece or Unigram tokenizer.json, and a "
            "model.safetensors with a table of token vectors."
        ) from None
    return Embedder(source, list(rows), _compress(table))


def _pieces(tokenizer: dict[str, Any]) -> dict[str, int]:
    """The row of each piece that a folded title in the Latin alphabet can hold, in the table's order."""
    if tokenizer["type"] == "Unigram":
        pieces = [(row, piece) for row, (piece, _) in enumerate(tokenizer["vocab"])]
    else:
        mark = tokenizer["continuing_subword_prefix"]
        vocabulary = tokenizer["vocab"].items()
        pieces = [(row, p.removeprefix(mark) if p.startswith(mark) else WORD_START + p) for p, row in vocabulary]
    rows: dict[str, int] = {}
    for row, piece in sorted(pieces, key=lambda entry: (not entry[1].islower(), entry[0])):
        if _PIECE.fullmatch(folded := fold(piece)):
            rows.setdefault(folded, row)
    return dict(sorted(rows.items(), key=lambda entry: entry[1]))


def _table_rows(read: Read, wanted: NDArray[np.int64]) -> Iterator[NDArray[np.float32]]:
    """A safetensors file is the length of its header, a header in JSON, and then the tensors' bytes."""
    name = "model.safetensors"
    length = int.from_bytes(read(name, 0, 8), "little")
    header = json.loads(read(name, 8, min(length, _MOST_JSON)))
    tensor = next(tensor for key, tensor in header.items() if _TABLE_NAME.search(key))
    kind, (count, width) = np.dtype(_TYPES[tensor["dtype"]]), tensor["shape"]
    start, row_bytes = 8 + length + tensor["data_offsets"][0], width * kind.itemsize
    for first in range(0, min(count, wanted[-1] + 1), _ROWS_AT_ONCE):
        last = min(first + _ROWS_AT_ONCE, count)
        block = np.frombuffer(read(name, start + first * row_bytes, (last - first) * row_bytes), kind)
        yield block.reshape(-1, width)[wanted[(first <= wanted) & (wanted < last)] - first].astype(np.float32)


def _compress(table: NDArray[np.float32]) -> NDArray[np.int8]:
    """The principal components, in a byte each."""
    table = table - table.mean(axis=0)
    reduced = table @ np.linalg.eigh(table.T @ table)[1][:, ::-1][:, :DIMENSIONS]
    scale = float(np.quantile(np.abs(reduced), 0.9999)) or math.inf
    compressed: NDArray[np.int8] = np.clip(np.rint(reduced / scale * 127), -127, 127).astype(np.int8)
    return compressed


def _read_file(folder: Path, name: str, start: int, length: int) -> bytes:
    if not (folder / name).is_file():
        raise UserError(f"{folder / name}: no such file. A model's folder holds tokenizer.json and model.safetensors.")
    with (folder / name).open("rb") as file:
        file.seek(start)
        return file.read(length)


def _download(model: str, name: str, start: int, length: int) -> bytes:
    import requests

    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    headers = {"Range": f"bytes={start}-{start + length - 1}", "Accept-Encoding": "identity"}
    try:
        reply = requests.get(f"{hub}/{model}/resolve/main/{name}", headers=headers, stream=True, timeout=_PATIENCE)
        with closing(reply):
            if not reply.ok:
                raise UserError(f"{model} could not be downloaded: HTTP {reply.status_code} for {name}.")
            skipped, body = 0 if reply.status_code == 206 else start, bytearray()
            for chunk in reply.iter_content(1 << 20):
                body += chunk
                if len(body) >= skipped + length:
                    break
            return bytes(body[skipped : skipped + length])
    except requests.RequestException as error:
        raise UserError(f"{model} could not be downloaded from {hub} ({type(error).__name__}).") from None

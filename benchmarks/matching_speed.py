"""How fast matching is: against plain BM25 with MiniLM, on a second night, and with ten times the data.

    pip install bm25s onnxruntime 'tokenizers<1' huggingface_hub   # for the plain method only
    OPENBLAS_NUM_THREADS=1 python benchmarks/matching_speed.py DATA_FOLDER [--model FOLDER] [--products 50000]

FOLDER is one where `pricedawn model` has run. Times are CPU seconds.
The nights run the real job on SQLite, with 20 invented offers for each product.
"""

import argparse
import multiprocessing
import random
import resource
import shutil
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
from invented_market import Market
from labelled_sets import LabelledSet, read_sets

from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.matching.all_sites import match_site
from pricedawn.jobs.matching.embeddings import load_model
from pricedawn.jobs.sites import load_sites
from pricedawn.local.files import Folder
from pricedawn.local.workspace import open_workspace
from pricedawn.match.item import Item
from pricedawn.match.matcher import match_items
from pricedawn.model.offer import Offer
from pricedawn.model.product import Product
from pricedawn.store.file_names import EMBEDDING_MODEL
from pricedawn.store.tables.offers import OFFERS

SETTINGS = """
shop = { name = "Aurora", catalog = "none.csv", currency = "CLP" }
bot = { name = "AuroraBot", info_url = "https://aurora.example/bot" }
sites = { lila = "https://lila.example" }
"""
CHANGED = 0.02


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def plain_method(labelled: LabelledSet) -> Callable[[], object]:
    """BM25 and the cosine of int8 MiniLM, fused by rank. It only ranks, and its loading is not timed."""
    import bm25s
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = "Xenova/all-MiniLM-L6-v2"
    session = onnxruntime.InferenceSession(hf_hub_download(model, "onnx/model_quantized.onnx"), options)
    tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))

    def embed(titles: list[str]) -> np.ndarray:
        tokens = [tokenizer.encode(title).ids for title in titles]
        tokens = [[token for token in some if token] for some in tokens]  # without the tokenizer's own padding
        order, vectors = np.argsort([len(some) for some in tokens]), np.zeros((len(titles), 384), np.float32)
        for rows in np.array_split(order, len(order) // 32 + 1):
            ids = np.array([tokens[row] + [0] * (len(tokens[rows[-1]]) - len(tokens[row])) for row in rows])
            mask = (ids > 0).astype(np.int64)
            states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
            vectors[rows] = (states * mask[..., None]).sum(axis=1)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def rank() -> object:
        ours, theirs = ([item.title for item in items] for items in (labelled.ours, labelled.theirs))
        index = bm25s.BM25()
        index.index(bm25s.tokenize(theirs, show_progress=False), show_progress=False)
        by_words = index.retrieve(bm25s.tokenize(ours, show_progress=False), k=10, show_progress=False)[0]
        by_meaning = np.argsort(-embed(ours) @ embed(theirs).T, axis=1)[:, :10]
        shares = np.tile(1 / (61 + np.arange(10)), 2)
        return [np.bincount(both, shares).argmax() for both in np.hstack([by_words, by_meaning])]

    return rank


def stock(folder: Path, size: int) -> None:
    (folder / "pricedawn.toml").write_text(SETTINGS, encoding="utf-8")
    ours, theirs, _ = Market(size, devices=0.3).lists(size, 20 * size, 0.5)
    context = open_workspace(folder)
    with closing(context.store):
        site = load_sites(context)[0].key
        context.store.put(OFFERS, (_offer(site, item) for item in theirs))
        products = [Product(sku=item.key, title=item.title, price=_price(item)) for item in ours]
        _products_file(context).write(products)


def _products_file(context: Context) -> KeptFile[list[Product]]:
    return KeptFile(context.files, "products.json.gz", list[Product])


def change(folder: Path) -> None:
    """New titles for 2% of the products and of the offers."""
    context, rand = open_workspace(folder), random.Random(0)
    with closing(context.store):
        offers = context.store.query(OFFERS, load_sites(context)[0].key)
        context.store.put(OFFERS, [_retitled(offer) for offer in offers if rand.random() < CHANGED])
        products = _products_file(context).read() or []
        _products_file(context).write([_retitled(p) if rand.random() < CHANGED else p for p in products])


def night(folder: Path) -> tuple[float, float]:
    """CPU seconds, and peak memory in MiB."""
    context = open_workspace(folder)
    with closing(context.store):
        products = _products_file(context).read() or []
        spent = seconds(lambda: match_site(context, load_sites(context)[0], products))
    return spent, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def nights(size: int, model: Path | None) -> float:
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        folder = Path(scratch)
        if model:
            (folder / EMBEDDING_MODEL).parent.mkdir(parents=True)
            shutil.copy(model / EMBEDDING_MODEL, folder / EMBEDDING_MODEL)
        pool.submit(stock, folder, size).result()
        first, peak = pool.submit(night, folder).result()
        print(f"{size:,} products, {20 * size:,} offers: first night {first:.1f} s and {peak:,.0f} MiB", flush=True)
        pool.submit(change, folder).result()
        for name in ("2% changed", "nothing changed"):
            spent, peak = pool.submit(night, folder).result()
            print(f"  {name}: {spent:.1f} s ({spent / first:.1%}) and {peak:,.0f} MiB", flush=True)
    return first


def _price(item: Item) -> Decimal | None:
    return Decimal(round(item.price)) if item.price else None


def _offer(site: str, item: Item) -> Offer:
    now, url = datetime.now(UTC), f"https://lila.example/p/{item.key}"
    listing = {"url": url, "title": item.title, "price": _price(item), "currency": "CLP"}
    return Offer(site=site, external_id=item.key, seen_at=now, first_seen=now.date(), page=item.key, **listing)


def _retitled(thing: Offer | Product) -> Offer | Product:
    return replace(thing, title=f"Oferta {thing.title}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--products", type=int, default=50_000)
    arguments = parser.parse_args()
    small, large = (nights(size, arguments.model) for size in (arguments.products // 10, arguments.products))
    print(f"Ten times the data takes {large / small:.1f} times as long.", flush=True)
    embedder = arguments.model and load_model(Folder(arguments.model))
    for labelled in read_sets(arguments.data):
        plain = seconds(plain_method(labelled))
        ours = seconds(lambda labelled=labelled: match_items(labelled.ours, labelled.theirs, embedder=embedder))
        print(f"{labelled.name}: plain {plain:.1f} s, ours {ours:.1f} s, {plain / ours:.1f} times as fast", flush=True)

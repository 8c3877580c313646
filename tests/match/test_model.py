"""The embedding model, with a tiny invented one in a folder or on a local hub."""

import json

import numpy as np
import pytest

from pricedawn.jobs.matching.all_sites import matching_summary
from pricedawn.jobs.matching.embeddings import ensure_model, load_model, prepare_model
from pricedawn.language.errors import UserError
from pricedawn.match.embedding import UNIT, unit_rows
from pricedawn.match.neighbours import Neighbours, cosines
from pricedawn.store.file_names import EMBEDDING_MODEL
from tests.support.market import make_product
from tests.support.server import Reply

PIECES = ["[UNK]", "sofa", "couch", "lamp", "red", "##s", "50"]


def model_files():
    table = np.random.default_rng(0).normal(size=(len(PIECES), 80)).astype("<f4")
    table[PIECES.index("couch")] = table[PIECES.index("sofa")]
    tensor = {"dtype": "F32", "shape": table.shape, "data_offsets": [0, table.nbytes]}
    header = json.dumps({"embeddings.word_embeddings.weight": tensor}).encode()
    vocabulary = {piece: row for row, piece in enumerate(PIECES)}
    return {
        "tokenizer.json": json.dumps(
            {"model": {"type": "WordPiece", "continuing_subword_prefix": "##", "vocab": vocabulary}}
        ).encode(),
        "model.safetensors": len(header).to_bytes(8, "little") + header + table.tobytes(),
    }


@pytest.fixture
def hub(server, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    server.replies |= {f"/tiny/model/resolve/main/{name}": Reply(body) for name, body in model_files().items()}
    return server


def test_a_folder_and_a_hub_give_the_same_model(hub, counter, tmp_path):
    files = counter().context.files
    for name, body in model_files().items():
        files.write(f"mine/{name}", body)
    texts = ["Red sofas", "red couchs", "lamp"]
    vectors = prepare_model(files, "mine", tmp_path).embed(texts)
    assert hub.visits == []
    prepare_model(files, "tiny/model", tmp_path)
    assert (load_model(files).embed(texts) == vectors).all()
    synonyms, strangers = cosines(vectors[[0, 0]], vectors[1:])
    assert synonyms > 0.95 > 0.5 > strangers


def test_with_no_model_matching_goes_on_quietly_and_asks_no_hub(hub, counter, caplog):
    market = counter(make_product(title="Red sofa Brisa"), more='[matching]\nmodel = "tiny/model"')
    market.stock("o", "Brisa red sofa")
    market.match()
    assert market.identical()
    assert not caplog.text
    assert (matching_summary(market.context).model, hub.visits) == (None, [])


def test_a_model_that_comes_later_is_taken_up(hub, counter):
    market = counter(make_product(title="Red sofa Brisa"), more='[matching]\nmodel = "tiny/model"')
    market.stock("o", "Brisa red couch")
    assert market.match()["A", "o"].components["similarity"] < 0.8
    assert ensure_model(market.context) == "tiny/model"
    assert market.match()["A", "o"].components["similarity"] > 0.95
    assert matching_summary(market.context).model == "tiny/model"


def test_a_failed_download_keeps_the_earlier_model(hub, counter):
    files = counter().context.files
    prepare_model(files, "tiny/model")
    with pytest.raises(UserError, match="HTTP 404"):
        prepare_model(files, "tiny/other")
    hub.replies["/tiny/model/resolve/main/model.safetensors"] = Reply(model_files()["model.safetensors"][:900])
    with pytest.raises(UserError, match="no model that pricedawn can use"):
        prepare_model(files, "tiny/model")
    assert load_model(files).name == "tiny/model"


def test_a_damaged_model_is_told_and_left_out(counter, caplog):
    files = counter().context.files
    files.write(EMBEDDING_MODEL, b"PK half a file")
    assert load_model(files) is None
    assert "pricedawn model" in caplog.text


def test_a_corpus_cut_into_clusters_still_finds_each_vector():
    vectors = (unit_rows(np.random.default_rng(0).normal(size=(3000, 64)).astype(np.float32)) * UNIT).astype(np.int8)
    assert Neighbours(vectors, 300).search(vectors[:300], 1).items.tolist() == list(range(300))

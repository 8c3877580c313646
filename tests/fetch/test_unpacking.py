import gzip
import random
import tracemalloc
import zlib
from contextlib import closing

import brotli
import pytest

from pricedawn.fetch.errors import FetchFailed
from pricedawn.fetch.guard import AddressGuard
from pricedawn.fetch.limits import HEAD_BYTES, MIB, Limits
from pricedawn.fetch.transport import Transport
from pricedawn.fetch.unpacking import zstd
from tests.support.server import Reply

PACKERS = {
    "gzip": lambda body: gzip.compress(body, 1),
    "br": lambda body: brotli.compress(body, quality=2, lgwin=24),
    "zstd": zstd.compress,
}
LIMITS = Limits(body_bytes=2 * MIB, seconds=60)
PAGE = random.Random(1).randbytes(600_000) + b"<p>Precio</p>" * 70_000  # of several pieces, packed or not
each_encoding = pytest.mark.parametrize("encoding", PACKERS)


@pytest.fixture
def fetch(server):
    def serve_and_get(packed, encoding, limits=LIMITS, status=200):
        server.replies["/"] = Reply(packed, status, {"Content-Encoding": encoding})
        return transport.get(server.url + "/", {}, limits)

    with closing(Transport(AddressGuard(allow_private=True))) as transport:
        yield serve_and_get


@each_encoding
@pytest.mark.parametrize("page", [PAGE, b"0" * LIMITS.body_bytes, b"x", b""], ids=len)
def test_each_encoding_is_asked_for_and_gives_the_whole_page(fetch, server, encoding, page):
    answer = fetch(PACKERS[encoding](page), encoding.upper())
    assert answer.whole
    assert answer.body == page
    assert encoding in server.visits[0].headers["Accept-Encoding"].split(", ")


@each_encoding
def test_a_bomb_is_refused_or_cut_without_being_unpacked(fetch, encoding):
    bomb = PACKERS[encoding](bytes(64 * MIB))
    tracemalloc.start()
    try:
        with pytest.raises(FetchFailed) as failure:
            fetch(bomb, encoding)
        cut = fetch(bomb, encoding, Limits(MIB, 60, cut=True))
        refusal = fetch(bomb, encoding, status=429)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert failure.value.cause == "too_large"
    assert (len(cut.body), cut.whole) == (MIB, False)
    assert len(refusal.body) == HEAD_BYTES
    assert peak < 10 * MIB


@each_encoding
@pytest.mark.parametrize("damage", [lambda packed: packed[: len(packed) // 2], lambda _: b"<html>not packed</html>"])
def test_a_damaged_body_is_a_failure_and_never_half_a_page(fetch, encoding, damage):
    damaged = damage(PACKERS[encoding](PAGE))
    with pytest.raises(FetchFailed) as failure:
        fetch(damaged, encoding)
    assert failure.value.problem.code == "network.broken_answer"
    assert fetch(damaged, encoding, status=429).status == 429


@pytest.mark.parametrize("encoding", ["gzip", "zstd"])
def test_streams_that_follow_one_another_are_one_page(fetch, encoding):
    packed = b"".join(map(PACKERS[encoding], [b"<html>", b"", PAGE, b"</html>"]))
    assert fetch(packed, encoding).body == b"<html>" + PAGE + b"</html>"


@pytest.mark.parametrize("after", [b"\n", b"<!-- served from the cache -->"])
def test_what_a_server_prints_after_its_gzip_is_overlooked(fetch, after):
    assert fetch(gzip.compress(b"page") + after, "gzip").body == b"page"


def test_zstd_may_not_ask_for_a_huge_window(fetch):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 27})
    with pytest.raises(FetchFailed):
        fetch(packer.compress(b"page") + packer.flush(), "zstd")


def test_encodings_that_we_did_not_ask_for_are_read_too(fetch):
    assert fetch(zlib.compress(b"page"), "deflate").body == b"page"
    assert fetch(gzip.compress(gzip.compress(b"page")), "gzip, gzip").body == b"page"
    assert fetch(b"page", "identity").body == b"page"

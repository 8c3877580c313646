import gzip
import socket
import ssl
import time
from contextlib import closing

import pytest
import trustme

from pricedawn.fetch.errors import FetchFailed, PrivateAddress
from pricedawn.fetch.guard import AddressGuard, is_public
from pricedawn.fetch.limits import HEAD_BYTES, Limits
from pricedawn.fetch.transport import Transport
from pricedawn.language.problem import in_words
from tests.support.server import Reply, Server
from tests.support.shop import product_page

SMALL = Limits(body_bytes=10_000, seconds=20)


@pytest.fixture
def transport():
    with closing(Transport(AddressGuard(allow_private=True))) as opened:
        yield opened


def failure_of(transport, url, limits=SMALL):
    with pytest.raises(FetchFailed) as failure:
        transport.get(url, {}, limits)
    return failure.value


def cause_of(transport, url, limits=SMALL):
    return failure_of(transport, url, limits).cause


@pytest.mark.parametrize(
    "address",
    [
        *(
            "127.0.0.1",
            "10.1.2.3",
            "172.16.0.1",
            "192.168.1.1",
            "169.254.169.254",
            "100.64.0.1",
            "0.0.0.0",
            "224.0.0.1",
        ),
        *(
            "::1",
            "::",
            "fe80::1",
            "fd00:ec2::254",
            "fec0::1",
            "::ffff:10.0.0.1",
            "64:ff9b::a00:1",
            "2002:a00:1::",
            "::a00:1",
        ),
    ],
)
def test_the_guard_refuses_a_name_with_any_private_address(address):
    guard = AddressGuard(resolve=lambda *_: ["93.184.216.34", address])
    with pytest.raises(PrivateAddress, match="allow_private_addresses"):
        guard.addresses("shop.example", 443)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_public_addresses_pass(address):
    assert is_public(address)


def test_the_guard_is_asked_at_every_connection_and_its_address_is_the_one_used(server):
    server.replies["/"] = Reply("hello")
    url = f"http://shop.example:{server.port}/"
    with closing(Transport(AddressGuard(False, lambda *_: ["127.0.0.1"]))) as guarded:
        assert (cause_of(guarded, url), server.visits) == ("private_address", [])
    with closing(Transport(AddressGuard(True, lambda *_: ["127.0.0.1"]))) as allowed:
        assert allowed.get(url, {}, SMALL).body == b"hello"


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_urllib3_still_opens_its_sockets_through_the_private_method_that_we_override(server, scheme):
    """If a new urllib3 stops calling `_new_conn`, it connects by itself and the guard is never asked."""
    with closing(Transport(AddressGuard(allow_private=False))) as guarded:
        assert cause_of(guarded, f"{scheme}://127.0.0.1:{server.port}/") == "private_address"
    assert server.visits == []


def test_a_refused_connection_is_worded_in_the_readers_language(transport):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        problem = failure_of(transport, f"http://127.0.0.1:{not_listening.getsockname()[1]}/").problem
    assert in_words(problem, "es") == "la conexión fue rechazada"


def test_a_proxy_in_the_environment_is_no_way_round_the_guard(server, transport, monkeypatch):
    with closing(Server()) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        transport.get(server.url + "/", {}, SMALL)
    assert (len(server.visits), proxy.visits) == (1, [])


def test_https_checks_the_certificate_against_the_name(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("shop.example").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    with closing(Server(tls=tls)) as server, closing(Transport(AddressGuard(True, lambda *_: ["127.0.0.1"]))) as secure:
        assert secure.get(f"https://shop.example:{server.port}/", {}, SMALL).status == 404
        failure = failure_of(secure, f"https://other.example:{server.port}/")
        assert (failure.cause, failure.problem.code) == ("network", "network.certificate_for_another_name")


def test_the_size_limit_counts_unpacked_bytes(server, transport):
    server.replies["/"] = Reply(gzip.compress(b"0" * 5_000_000), headers={"Content-Encoding": "gzip"})
    assert len(server.replies["/"].body) < SMALL.body_bytes
    assert cause_of(transport, server.url + "/") == "too_large"
    cut = transport.get(server.url + "/", {}, Limits(10_000, 20, cut=True))
    assert (len(cut.body), cut.whole) == (10_000, False)


def test_only_the_start_of_an_error_or_redirect_is_read(server, transport):
    server.replies["/"] = Reply(b"0" * 1_000_000, 302, {"Location": "/x"})
    assert len(transport.get(server.url + "/", {}, SMALL).body) == HEAD_BYTES


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n"])
def test_a_server_that_drips_headers_or_body_is_cut_off(server, transport, start):
    def drip(request):
        request.wfile.write(start)
        for _ in range(400):
            request.wfile.write(b"a")
            time.sleep(0.05)

    server.replies["/"] = drip
    assert cause_of(transport, server.url + "/", Limits(10_000, 0.3)) == "timeout"


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nhalf",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\nzz\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 4\r\n\r\nnope",
        b"not http at all\r\n\r\n",
    ],
)
def test_a_broken_answer_is_a_failure_and_never_half_a_page(server, transport, answer):
    server.replies["/"] = lambda request: request.wfile.write(answer) and None
    failure = failure_of(transport, server.url + "/")
    assert (failure.cause, failure.problem.code) == ("network", "network.broken_answer")


def test_a_connection_closed_while_idle_costs_no_page(market, shop):
    answers = [product_page("S"), None]
    shop.publish({"/p": lambda _: answers.pop()})
    market.crawl()
    assert len(market.offers()) == 1

import base64
import json
import re

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from pricedawn.fetch.signing import Signer, new_key
from pricedawn.jobs.crawl.bot_keys import key_directory
from pricedawn.local.workspace import open_workspace
from tests.support.shop import products

# RFC 8037, appendix A: an example key and its thumbprint.
RFC_KEY, RFC_THUMBPRINT = "nWGxne_9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A", "kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k"


@pytest.fixture
def signing(market, shop, tmp_path, clock, cleanup):
    shop.publish(products(1), "Crawl-delay: 100")
    market.configure()
    path = tmp_path / "pricedawn.toml"
    path.write_text(path.read_text().replace("[bot]", '[bot]\nsigning_secret = "BOT_KEY"'))
    market.context = open_workspace(tmp_path, clock)
    cleanup.callback(market.context.store.close)
    return market.context


def verified(directory, headers, lines):
    """The signature's parameters. Raises unless the directory's key made it over these lines."""
    key = Ed25519PublicKey.from_public_bytes(base64.urlsafe_b64decode(json.loads(directory)["keys"][0]["x"] + "="))
    parameters = headers["Signature-Input"].removeprefix("sig1=")
    signature = base64.b64decode(headers["Signature"].split(":")[1])
    key.verify(signature, f'{lines}\n"@signature-params": {parameters}'.encode())
    return dict(re.findall(r';(\w+)="?([^;"]+)', parameters))


def test_every_request_is_freshly_signed_with_the_key_in_the_signed_directory(market, shop, signing, monkeypatch):
    monkeypatch.setenv("BOT_KEY", RFC_KEY)
    body, headers = key_directory(signing, "Aurora.example")
    assert verified(body, headers, '"@authority";req: aurora.example')["tag"] == "http-message-signatures-directory"
    assert "d" not in json.loads(body)["keys"][0]
    market.crawl()
    assert len(shop.visits) == 4
    for visit in shop.visits:
        lines = f'"@authority": {visit.headers["Host"]}\n"signature-agent": {visit.headers["Signature-Agent"]}'
        found = verified(body, visit.headers, lines)
        assert (found["tag"], found["keyid"]) == ("web-bot-auth", RFC_THUMBPRINT)
        assert int(found["created"]) <= visit.at.timestamp() < int(found["expires"])
        assert visit.headers["Signature-Agent"] == '"https://aurora.example"'


def test_nothing_is_signed_unless_asked(market, shop):
    shop.publish(products(1))
    market.crawl()
    assert key_directory(market.context, "aurora.example") is None
    assert {visit.headers["Signature"] for visit in shop.visits} == {None}


def test_a_key_that_cannot_be_used_is_a_warning_that_does_not_quote_it(market, signing, monkeypatch, caplog):
    monkeypatch.setenv("BOT_KEY", "hunter2")
    market.crawl()
    assert (len(market.offers()), "BOT_KEY holds no" in caplog.text, "hunter2" in caplog.text) == (1, True, False)


def test_a_key_may_be_in_pem_or_newly_made():
    key = Ed25519PrivateKey.from_private_bytes(base64.urlsafe_b64decode(RFC_KEY + "="))
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    ids = [Signer(text, "https://a.example").key_id for text in (pem.decode(), new_key(), new_key())]
    assert (ids[0], len(set(ids))) == (RFC_THUMBPRINT, 3)

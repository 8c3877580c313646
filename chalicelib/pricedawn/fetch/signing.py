"""Web Bot Auth: RFC 9421 signatures with Ed25519, in the form that Cloudflare verifies."""

import base64
import hashlib
import json
import re
import secrets
from datetime import datetime

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import load_der_private_key

from pricedawn.model.address import origin_of

_REQUEST_SECONDS = 60
_DIRECTORY_SECONDS = 3600
_PEM_ARMOUR = re.compile(r"-----[A-Z ]+-----|\\n|\s")


def new_key() -> str:
    """A private key on one line, as a secret holds it."""
    return _base64url(Ed25519PrivateKey.generate().private_bytes_raw())


class Signer:
    def __init__(self, key: str, agent: str) -> None:
        """`key` is from `new_key`, or in PEM; anything else is a ValueError. `agent` serves the key directory."""
        self._key, self._agent = _private_key(key), f'"{origin_of(agent)}"'
        self._public = {"crv": "Ed25519", "kty": "OKP", "x": _base64url(self._key.public_key().public_bytes_raw())}
        self.key_id = _base64url(hashlib.sha256(json.dumps(self._public, separators=(",", ":")).encode()).digest())

    def request_headers(self, url: str, now: datetime) -> dict[str, str]:
        covered = {'"@authority"': origin_of(url).partition("://")[2], '"signature-agent"': self._agent}
        return {"Signature-Agent": self._agent, **self._signed(covered, "web-bot-auth", now, _REQUEST_SECONDS)}

    def directory(self, authority: str, now: datetime) -> tuple[bytes, dict[str, str]]:
        """The body and the headers. A cached copy runs out well before its signature does."""
        covered = {'"@authority";req': authority.lower().removesuffix(":443")}
        return json.dumps({"keys": [{**self._public, "kid": self.key_id}]}).encode(), {
            "Content-Type": "application/http-message-signatures-directory+json",
            "Cache-Control": f"max-age={_DIRECTORY_SECONDS // 2}",
            **self._signed(covered, "http-message-signatures-directory", now, _DIRECTORY_SECONDS),
        }

    def _signed(self, covered: dict[str, str], tag: str, now: datetime, seconds: int) -> dict[str, str]:
        created, nonce = int(now.timestamp()), base64.b64encode(secrets.token_bytes(64)).decode()
        parameters = (
            f'({" ".join(covered)});created={created};expires={created + seconds};keyid="{self.key_id}"'
            f';alg="ed25519";nonce="{nonce}";tag="{tag}"'
        )
        base = "\n".join(f"{name}: {value}" for name, value in {**covered, '"@signature-params"': parameters}.items())
        signature = base64.b64encode(self._key.sign(base.encode())).decode()
        return {"Signature-Input": f"sig1={parameters}", "Signature": f"sig1=:{signature}:"}


def _private_key(text: str) -> Ed25519PrivateKey:
    raw = base64.urlsafe_b64decode(_PEM_ARMOUR.sub("", text) + "==")
    try:
        key = Ed25519PrivateKey.from_private_bytes(raw) if len(raw) == 32 else load_der_private_key(raw, None)
    except (TypeError, UnsupportedAlgorithm) as error:
        raise ValueError("it is encrypted, or of an unknown kind") from error
    if not isinstance(key, Ed25519PrivateKey):
        raise ValueError("it is of another kind")
    return key


def _base64url(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")

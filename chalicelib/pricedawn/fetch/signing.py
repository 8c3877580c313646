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

from pricedawn.model.address import authority_of, origin_of

_REQUEST_SECONDS = 60  # how long a signature is valid
_DIRECTORY_SECONDS = 3600
_RAW_KEY_BYTES = 32
_PEM_ARMOUR = re.compile(r"-----[A-Z ]+-----|\\n|\s")


def new_key() -> str:
    """Make a private key, on one line, as a secret holds it."""
    return _base64url(Ed25519PrivateKey.generate().private_bytes_raw())


class Signer:
    def __init__(self, key: str, agent: str) -> None:
        """`key` is from `new_key`, or in PEM; anything else is a ValueError. `agent` serves the key directory."""
        self._key = _private_key(key)
        self._agent = f'"{origin_of(agent)}"'
        public_bytes = self._key.public_key().public_bytes_raw()
        self._public_key = {"crv": "Ed25519", "kty": "OKP", "x": _base64url(public_bytes)}
        self.key_id = _thumbprint(self._public_key)

    def request_headers(self, url: str, now: datetime) -> dict[str, str]:
        """Give the headers that sign a request for this address."""
        covered = {'"@authority"': authority_of(url), '"signature-agent"': self._agent}
        signature = self._signature_headers(covered, tag="web-bot-auth", now=now, seconds=_REQUEST_SECONDS)
        return {"Signature-Agent": self._agent, **signature}

    def directory(self, authority: str, now: datetime) -> tuple[bytes, dict[str, str]]:
        """Give the body and the headers of the key directory, which publishes our public key."""
        body = json.dumps({"keys": [{**self._public_key, "kid": self.key_id}]}).encode()
        covered = {'"@authority";req': authority.lower().removesuffix(":443")}
        tag = "http-message-signatures-directory"
        headers = {
            "Content-Type": "application/http-message-signatures-directory+json",
            "Cache-Control": f"max-age={_DIRECTORY_SECONDS // 2}",  # a cached copy runs out before its signature
            **self._signature_headers(covered, tag=tag, now=now, seconds=_DIRECTORY_SECONDS),
        }
        return body, headers

    def _signature_headers(self, covered: dict[str, str], *, tag: str, now: datetime, seconds: int) -> dict[str, str]:
        """Sign the `covered` parts of a message, which are given by their quoted names."""
        created = int(now.timestamp())
        nonce = base64.b64encode(secrets.token_bytes(64)).decode()
        parameters = (
            f'({" ".join(covered)});created={created};expires={created + seconds};keyid="{self.key_id}"'
            f';alg="ed25519";nonce="{nonce}";tag="{tag}"'
        )
        lines = [f"{name}: {value}" for name, value in covered.items()]
        lines.append(f'"@signature-params": {parameters}')
        signature = self._key.sign("\n".join(lines).encode())
        return {"Signature-Input": f"sig1={parameters}", "Signature": f"sig1=:{base64.b64encode(signature).decode()}:"}


def _private_key(text: str) -> Ed25519PrivateKey:
    raw = base64.urlsafe_b64decode(_PEM_ARMOUR.sub("", text) + "==")
    if len(raw) == _RAW_KEY_BYTES:
        return Ed25519PrivateKey.from_private_bytes(raw)
    try:
        key = load_der_private_key(raw, password=None)
    except (TypeError, UnsupportedAlgorithm) as error:
        raise ValueError("it is encrypted, or of an unknown kind") from error
    if not isinstance(key, Ed25519PrivateKey):
        raise ValueError("it is of another kind")
    return key


def _thumbprint(public_key: dict[str, str]) -> str:
    """Give the key's id, by RFC 7638."""
    compact = json.dumps(public_key, separators=(",", ":"))
    return _base64url(hashlib.sha256(compact.encode()).digest())


def _base64url(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")

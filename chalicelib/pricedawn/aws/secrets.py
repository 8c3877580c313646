"""Secrets from Secrets Manager, and a way to keep them out of logs."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import quote

from botocore.exceptions import ClientError

from pricedawn.aws.clients import client, code_of, reaching

_SHORTEST_HIDDEN = 6  # hiding a shorter text would garble the log, and give it away by doing so
_AWAITS_DELETION = re.compile(r"InvalidRequestException.*marked (for deletion|deleted)")  # for up to 30 days
_to_hide: set[str] = set()  # every secret that this process has read


@dataclass(frozen=True)
class StageSecrets:
    """What a laptop has in the variable NAME is in the secret pricedawn/STAGE/NAME. Each run asks once."""

    prefix: str
    known: dict[str, str | None] = field(default_factory=dict, repr=False)

    def get(self, name: str) -> str | None:
        if name not in self.known:
            self.known[name] = self._fetch(self.prefix + name)
        return self.known[name]

    def _fetch(self, secret_id: str) -> str | None:
        with reaching(f"The secret {secret_id}"):
            try:
                answer = client("secretsmanager").get_secret_value(SecretId=secret_id)
            except ClientError as error:
                if code_of(error) == "ResourceNotFoundException" or _AWAITS_DELETION.search(str(error)):
                    return None
                raise
        value: str = answer.get("SecretString", "").strip()
        _remember_to_hide(value)
        return value or None


def _remember_to_hide(secret: str) -> None:
    """Note each way in which the secret could show in a log: as it is, in a URL and in JSON."""
    for part in (secret, *secret.split(":")):  # a shop's key and its secret are kept as one
        if len(part) >= _SHORTEST_HIDDEN:
            in_url = quote(part, safe="")
            in_json = json.dumps(part)[1:-1]
            _to_hide.update((part, in_url, in_json))


def hide_secrets(text: str) -> str:
    """Put "[secret]" in place of every secret that has been read, the longest first."""
    for secret in sorted(_to_hide.copy(), key=len, reverse=True):
        text = text.replace(secret, "[secret]")
    return text

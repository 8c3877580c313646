"""What a runtime and the routes say to each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field

LAMBDA_BODY_BYTES = 4_000_000
"""Lambda carries 6 MB either way, and base64 adds a third."""


@dataclass(frozen=True, kw_only=True)
class Request:
    method: str
    path: str  # under the base address, so without a stage prefix: "/bot"
    query: Mapping[str, str] = field(default_factory=dict, repr=False)  # decoded; it holds the token, so never log it
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes = field(default=b"", repr=False)
    body_limit: int = LAMBDA_BODY_BYTES  # the most that the runtime carries in a request or a response

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers.items() if key.lower() == name), "")


@dataclass(frozen=True, kw_only=True)
class Response:
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes = field(default=b"", repr=False)  # always UTF-8 text
    file: str | None = None  # instead of a body: a name in `context.files`, to deliver with these headers

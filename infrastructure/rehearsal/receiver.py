"""A webhook's receiver on loopback, which checks signatures with the reference library."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from standardwebhooks import Webhook, WebhookVerificationError


@dataclass
class Receiver:
    url: str = ""
    ids: list[str] = field(default_factory=list)  # of every attempt
    events: list[dict[str, Any]] = field(default_factory=list)  # those that it took


@contextmanager
def open_receiver(key: str) -> Iterator[Receiver]:
    """It turns the first attempt away, so that a retry is rehearsed too."""
    receiver = Receiver()

    def status_for(body: bytes, headers: dict[str, str]) -> int:
        receiver.ids.append(headers.get("webhook-id", ""))
        if len(receiver.ids) == 1:
            return 503
        try:
            receiver.events.append(Webhook(key).verify(body, headers))
        except WebhookVerificationError:
            return 401
        return 204

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(status_for(body, dict(self.headers)))
            self.end_headers()

        def log_message(self, format: str, *args: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        receiver.url = f"http://127.0.0.1:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield receiver
        finally:
            server.shutdown()

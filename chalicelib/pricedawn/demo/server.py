"""Serve a shop on loopback."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pricedawn.demo.storefront import ShopAnswer
from pricedawn.model.address import digest


@contextmanager
def serve(answer: Callable[[str, str], ShopAnswer]) -> Iterator[str]:
    """Serve the shop, and give its address. `answer` takes that address and a path."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self) -> None:
            with suppress(ConnectionError):  # a visitor may hang up
                super().handle()

        def do_GET(self) -> None:
            reply = answer(origin, self.path)
            etag = reply.headers.get("ETag") or f'"{digest(reply.body)}"'
            status, body = (304, b"") if self.headers["If-None-Match"] == etag else (reply.status, reply.body)
            self.send_response(status)
            headers = {"Content-Type": reply.content_type, "Content-Length": str(len(body)), "ETag": etag}
            for name, value in (headers | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        origin = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield origin
        finally:
            server.shutdown()

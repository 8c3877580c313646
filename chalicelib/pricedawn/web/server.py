"""The routes on a port of this machine."""

import socket
import socketserver
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from pricedawn.jobs.access.links import public_address
from pricedawn.jobs.context import Context
from pricedawn.web.messages import Request
from pricedawn.web.routes import ROUTES, largest_body, respond

BODY_LIMIT = 50_000_000
_CHUNK = 64 * 1024


class WebServer(ThreadingHTTPServer):
    """`current` gives the context for each request, so that a change to the settings needs no restart."""

    request_queue_size = 64

    def __init__(self, host: str, port: int, current: Callable[[], Context]) -> None:
        self.current = current
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)
        name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://{f'[{name}]' if ':' in name else name}:{self.server_address[1]}"

    def server_bind(self) -> None:
        """Without HTTPServer's look-up of our own name, which can take seconds."""
        socketserver.TCPServer.server_bind(self)


class _Handler(BaseHTTPRequestHandler):
    server: WebServer
    timeout = 60
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # a visitor may hang up
            super().handle()

    def _serve(self) -> None:
        context, announced = self.server.current(), self.headers.get("Content-Length", "0")
        if not announced.isdecimal():
            return self.send_error(400)
        request, length = self._request(context), int(announced[:18])
        if length <= largest_body(context, request):
            request = replace(request, body=self.rfile.read(length))
            if len(request.body) < length:
                return self.send_error(400)
        else:
            self._skip(min(length, 4 * BODY_LIMIT))
        response = respond(context, request)
        if (body := context.files.read(response.file) if response.file else response.body) is None:
            return self.send_error(404)
        self.send_response(response.status)
        for name, value in {**response.headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
        return None

    do_GET = do_HEAD = do_POST = _serve  # noqa: N815

    def _request(self, context: Context) -> Request:
        """A proxy in front of us may or may not take the base path off."""
        path, _, query = self.path.partition("?")
        base = urlsplit(public_address(context) or "").path
        return Request(
            method=self.command,
            path=path if path in ROUTES else path.removeprefix(base),
            query=dict(parse_qsl(query)),
            headers=dict(self.headers),
            body_limit=BODY_LIMIT,
        )

    def _skip(self, length: int) -> None:
        """A browser shows no answer until it has sent all that it has."""
        while length > 0 and (chunk := self.rfile.read(min(length, _CHUNK))):
            length -= len(chunk)

    def version_string(self) -> str:
        return "pricedawn"

    def log_message(self, format: str, *args: object) -> None:
        """Nothing: the request line holds the token."""

import hashlib
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Visit:
    method: str
    path: str
    headers: object
    body: bytes
    at: datetime
    status: int | None = None


class Server:
    """A real HTTP server on loopback that logs every visit.

    `replies` maps a path, with its query, to a Reply or to a function of the request handler. The function
    returns a Reply, or None once it has written to the socket itself. `fallback` answers other paths.
    """

    def __init__(self, clock=None, tls=None):
        self.replies = {}
        self.fallback = Reply("not found", 404)
        self.visits = []
        self._now = clock.now if clock else lambda: datetime.now(UTC)
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self._http.handle_error = lambda *_: None  # a client may hang up on a reply
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.port = self._http.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def paths(self, prefix=""):
        return [visit.path for visit in self.visits if visit.path.startswith(prefix)]

    def close(self):
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server = self.server.owner
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.visit = Visit(self.command, self.path, self.headers, body, server._now())
        server.visits.append(self.visit)
        reply = server.replies.get(self.path, server.fallback)
        if reply := reply(self) if callable(reply) else reply:
            self._send(reply)
        else:
            self.close_connection = True

    def do_POST(self):
        self.do_GET()

    def _send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": "text/html; charset=utf-8", "ETag": f'"{hashlib.sha1(body).hexdigest()}"'}
        headers |= reply.headers
        unchanged = reply.status == 200 and headers["ETag"] and self.headers["If-None-Match"] == headers["ETag"]
        self.visit.status, body = (304, b"") if unchanged else (reply.status, body)
        self.send_response(self.visit.status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass

"""Connections that obey the address guard and a deadline, neither of which `requests` offers."""

import http.client
import io
import socket
import time
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from requests import PreparedRequest, Response
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util.connection import create_connection

from pricedawn.fetch.guard import AddressGuard
from pricedawn.fetch.limits import CONNECT_SECONDS
from pricedawn.model.address import origin_of


@dataclass
class RequestBounds:
    """The request that this thread has in flight."""

    guard: AddressGuard
    deadline: float  # on the monotonic clock
    connected: bool = False  # False while it rides on an earlier request's connection
    peer: str | None = None

    def seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError("timed out")
        return left


current_call: ContextVar[RequestBounds] = ContextVar("current_call")


class _DeadlineReader(io.RawIOBase):
    """A timeout for each read would let a server drip bytes for ever, in its headers as in its body."""

    def __init__(self, sock: socket.socket, stream: io.RawIOBase) -> None:
        self._sock, self._stream, self._call = sock, stream, current_call.get()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        self._sock.settimeout(self._call.seconds_left())
        return self._stream.readinto(buffer)

    def close(self) -> None:
        self._stream.close()
        super().close()


class _DeadlineResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        current_call.get().peer = sock.getpeername()[0]
        self.fp = io.BufferedReader(_DeadlineReader(sock, self.fp.detach()))


class _GuardedConnection(HTTPConnection):
    response_class = _DeadlineResponse

    def _new_conn(self) -> socket.socket:
        call = current_call.get()
        call.connected = True
        failure = OSError(f"{self.host} has no address")
        for address in call.guard.addresses(self.host, self.port):
            try:
                timeout = min(CONNECT_SECONDS, call.seconds_left())
                return create_connection((address, self.port), timeout, socket_options=self.socket_options)
            except OSError as error:
                failure = error
        raise failure


class _GuardedSecureConnection(_GuardedConnection, HTTPSConnection):
    pass


class _Pool(HTTPConnectionPool):
    ConnectionCls = _GuardedConnection


class _SecurePool(HTTPSConnectionPool):
    ConnectionCls = _GuardedSecureConnection


class _GuardedAdapter(HTTPAdapter):
    """For one thread, and one setting of `verify`. It skips the work that `requests` repeats for every request."""

    def __init__(self) -> None:
        super().__init__(pool_maxsize=1)
        self.poolmanager.pool_classes_by_scheme = {"http": _Pool, "https": _SecurePool}
        self._latest: tuple[str, Any] | None = None  # an origin and its pool

    def get_connection_with_tls_context(self, request: PreparedRequest, *args: Any, **options: Any) -> Any:
        origin = origin_of(request.url or "")
        if not self._latest or self._latest[0] != origin:
            self._latest = origin, super().get_connection_with_tls_context(request, *args, **options)
        return self._latest[1]

    def request_url(self, request: PreparedRequest, proxies: object) -> str:
        return request.path_url  # there is never a proxy

    def build_response(self, req: PreparedRequest, resp: Any) -> Response:
        """With no cookies read."""
        response = Response()
        response.status_code, response.raw = resp.status, resp
        response.headers.update(resp.headers.itermerged())
        return response

    def close(self) -> None:
        self._latest = None
        super().close()


def guarded_adapter() -> HTTPAdapter:
    return _GuardedAdapter()

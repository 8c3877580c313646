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
class RequestInFlight:
    """What a request's connection must obey, and what it reports back."""

    guard: AddressGuard
    deadline: float  # on the monotonic clock
    opened_connection: bool = False  # False while it uses an earlier request's connection
    peer: str | None = None  # the IP address that answered

    def seconds_left(self) -> float:
        """Give the time until the deadline, or raise TimeoutError if there is none."""
        seconds = self.deadline - time.monotonic()
        if seconds <= 0:
            raise TimeoutError
        return seconds


# This thread's request. The libraries between the transport and the socket have no argument to carry it.
request_in_flight: ContextVar[RequestInFlight] = ContextVar("request_in_flight")


class _DeadlineReader(io.RawIOBase):
    """Reads a socket until the request's deadline. A timeout for each read would let a server drip bytes for ever."""

    def __init__(self, sock: socket.socket, stream: io.RawIOBase) -> None:
        self._sock = sock
        self._stream = stream
        self._request = request_in_flight.get()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        self._sock.settimeout(self._request.seconds_left())
        return self._stream.readinto(buffer)

    def close(self) -> None:
        self._stream.close()
        super().close()


class _DeadlineResponse(http.client.HTTPResponse):
    """Reads the headers and the body through a `_DeadlineReader`."""

    def __init__(self, sock: socket.socket, *args: Any, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        request_in_flight.get().peer = sock.getpeername()[0]
        self.fp = io.BufferedReader(_DeadlineReader(sock, self.fp.detach()))


class _GuardedConnection(HTTPConnection):
    response_class = _DeadlineResponse

    def _new_conn(self) -> socket.socket:
        """Open a socket to the first of the guard's addresses that answers.

        This overrides a private method, since urllib3 has no public way to choose a TLS connection's address. So its
        version is bounded, and tests/fetch/test_transport.py fails if the method is no longer called.
        """
        request = request_in_flight.get()
        request.opened_connection = True
        failure: OSError = socket.gaierror(f"{self.host} has no address")
        for address in request.guard.addresses(self.host, self.port):
            try:
                timeout = min(CONNECT_SECONDS, request.seconds_left())
                return create_connection((address, self.port), timeout, socket_options=self.socket_options)
            except OSError as error:
                failure = error
        raise failure


class _GuardedSecureConnection(_GuardedConnection, HTTPSConnection):
    pass


class _GuardedPool(HTTPConnectionPool):
    ConnectionCls = _GuardedConnection


class _GuardedSecurePool(HTTPSConnectionPool):
    ConnectionCls = _GuardedSecureConnection


class GuardedAdapter(HTTPAdapter):
    """Sends through guarded connections, for one thread and one setting of `verify`.

    It also skips work that `requests` repeats for every request.
    """

    def __init__(self) -> None:
        super().__init__(pool_maxsize=1)
        self.poolmanager.pool_classes_by_scheme = {"http": _GuardedPool, "https": _GuardedSecurePool}
        self._latest_origin: str | None = None
        self._latest_pool: Any = None

    def get_connection_with_tls_context(self, request: PreparedRequest, *args: Any, **options: Any) -> Any:
        """Give the pool for the request's origin, which is nearly always the last request's."""
        origin = origin_of(request.url or "")
        if origin != self._latest_origin:
            self._latest_pool = super().get_connection_with_tls_context(request, *args, **options)
            self._latest_origin = origin
        return self._latest_pool

    def request_url(self, request: PreparedRequest, proxies: object) -> str:
        return request.path_url  # there is never a proxy

    def build_response(self, req: PreparedRequest, resp: Any) -> Response:
        """Wrap urllib3's response, without reading its cookies."""
        response = Response()
        response.status_code = resp.status
        response.raw = resp
        response.headers.update(resp.headers.itermerged())
        return response

    def close(self) -> None:
        self._latest_origin = None
        super().close()

"""Connections that obey the address guard and a deadline, neither of which `requests` offers."""

import http.client
import io
import socket
import time
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util.connection import create_connection

from pricedawn.fetch.guard import AddressGuard
from pricedawn.fetch.limits import CONNECT_SECONDS


@dataclass
class Call:
    """The request that this thread has in flight."""

    guard: AddressGuard
    deadline: float  # on the monotonic clock
    connected: bool = False  # False while it rides on an earlier request's connection
    peer: str | None = None

    def seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError("timed out")
        return left


current_call: ContextVar[Call] = ContextVar("current_call")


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


def guarded_adapter() -> HTTPAdapter:
    adapter = HTTPAdapter(pool_maxsize=1)
    adapter.poolmanager.pool_classes_by_scheme = {"http": _Pool, "https": _SecurePool}
    return adapter

"""Turn the errors of sockets and HTTP libraries into our own failures.

A library's message is never passed on. It is in English only, and may quote a password from the address or a header.
"""

import errno
import http.client
import socket
import ssl
import zlib

from pricedawn.fetch.errors import FetchFailed, StaleConnection, TimedOut
from pricedawn.fetch.unpacking import BrokenPacking
from pricedawn.language.problem import Problem

_CLOSED = (ConnectionError, ssl.SSLEOFError)
_BROKEN_ANSWER = (http.client.HTTPException, zlib.error, BrokenPacking)
_NO_ROUTE = (errno.ENETUNREACH, errno.EHOSTUNREACH)
# OpenSSL's numbers for what is wrong with a certificate.
_CERTIFICATE_EXPIRED = 10
_CERTIFICATE_FOR_ANOTHER_NAME = (62, 64)


def as_failure(error: BaseException, on_idle_connection: bool) -> FetchFailed:
    """Give the failure to raise in place of a library's error."""
    error = _telling_cause(error)
    if isinstance(error, TimeoutError):
        return TimedOut()
    if on_idle_connection and isinstance(error, _CLOSED):
        return StaleConnection("network", _problem_of(error))
    return FetchFailed("network", _problem_of(error))


def _telling_cause(error: BaseException) -> BaseException:
    """Dig out the error that says what went wrong. `requests` wraps urllib3's errors, which wrap the socket's."""
    earlier = error.__cause__ or error.__context__
    if earlier is None or isinstance(error, _BROKEN_ANSWER):
        return error
    return _telling_cause(earlier)


def _problem_of(error: BaseException) -> Problem:
    if isinstance(error, socket.gaierror):
        return Problem.of("network.unknown_name")
    if isinstance(error, ConnectionRefusedError):
        return Problem.of("network.refused")
    if isinstance(error, _CLOSED):
        return Problem.of("network.closed")
    if isinstance(error, ssl.SSLCertVerificationError):
        return _certificate_problem(error)
    if isinstance(error, ssl.SSLError):
        return Problem.of("network.no_secure_connection")
    if isinstance(error, _BROKEN_ANSWER):
        return Problem.of("network.broken_answer")
    if isinstance(error, OSError) and error.errno in _NO_ROUTE:
        return Problem.of("network.no_route")
    return Problem.of("network.other", kind=type(error).__name__)


def _certificate_problem(error: ssl.SSLCertVerificationError) -> Problem:
    if error.verify_code == _CERTIFICATE_EXPIRED:
        return Problem.of("network.certificate_expired")
    if error.verify_code in _CERTIFICATE_FOR_ANOTHER_NAME:
        return Problem.of("network.certificate_for_another_name")
    return Problem.of("network.certificate_not_trusted")

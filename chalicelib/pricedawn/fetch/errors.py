"""The ways in which a request gives nothing to read."""

from pricedawn.fetch.limits import MIB
from pricedawn.language.problem import Problem
from pricedawn.model.status import SiteState, http_cause


class FetchFailed(Exception):
    """This address failed. Others may still work.

    `cause` is the name under which the failure is counted and stored, such as "timeout". `problem` is for a reader.
    """

    status: int | None = None  # of the answer, when that is what was wrong

    def __init__(self, cause: str, problem: Problem) -> None:
        super().__init__(problem)
        self.cause = cause
        self.problem = problem

    @property
    def is_outage(self) -> bool:
        """Whether the server was down or out of reach, so that the same request may work later."""
        if self.status is not None:
            return 500 <= self.status < 600
        return self.cause in ("timeout", "network")


class BadStatus(FetchFailed):
    """The server answered, with a status that we can't use."""

    def __init__(self, status: int) -> None:
        super().__init__(http_cause(status), Problem.of("fetch.status", status=status))
        self.status = status


class TooManyRedirects(FetchFailed):
    def __init__(self) -> None:
        super().__init__("too_many_redirects", Problem.of("fetch.too_many_redirects"))


class TimedOut(FetchFailed):
    def __init__(self) -> None:
        super().__init__("timeout", Problem.of("network.timeout"))


class TooLarge(FetchFailed):
    def __init__(self, max_bytes: int) -> None:
        super().__init__("too_large", Problem.of("fetch.too_large", size=f"{max_bytes / MIB:g}"))


class OldCopy(FetchFailed):
    """A cache answered with a copy that is too old to stand for today's prices."""

    def __init__(self, age_seconds: int) -> None:
        super().__init__("old_copy", Problem.of("coverage.old_copy", hours=age_seconds // 3600))


class Forbidden(FetchFailed):
    def __init__(self) -> None:
        super().__init__("forbidden", Problem.of("fetch.forbidden"))


class CartAddress(FetchFailed):
    """Asking for this address would change something at the shop, so we did not."""

    def __init__(self) -> None:
        super().__init__("excluded", Problem.of("fetch.cart_address"))


class PrivateAddress(FetchFailed):
    def __init__(self, host: str, address: str) -> None:
        super().__init__("private_address", Problem.of("fetch.private_address", host=host, address=address))


class StaleConnection(FetchFailed):
    """The server closed an idle connection just as we used it again."""


class ParserFailed(FetchFailed):
    """The answer came, and our code failed on it."""

    def __init__(self, error: Exception) -> None:
        super().__init__("parser", own_fault(error))


class Refused(Exception):
    """The site's host said "too fast", and is paused."""


class SiteStopped(Exception):
    """Nothing more can be asked of this site for now."""

    def __init__(self, state: SiteState, problem: Problem) -> None:
        super().__init__(problem)
        self.state = state
        self.problem = problem


def own_fault(error: Exception) -> Problem:
    """Describe an error in our own code, with enough of it to find it by."""
    return Problem.of("fetch.own_fault", error=repr(error)[:300])


def at_address(url: str, cause: Problem) -> Problem:
    """Put the address that failed before the cause."""
    return Problem.of("fetch.at_address", url=url, cause=cause)

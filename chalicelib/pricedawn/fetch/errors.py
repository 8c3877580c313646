"""The ways in which a request gives nothing to read."""

from pricedawn.model.status import SiteState


class FetchFailed(Exception):
    """This address failed. Others may still work."""

    def __init__(self, cause: str, detail: str = "") -> None:
        super().__init__(detail or cause.replace("_", " "))
        self.cause = cause


class Forbidden(FetchFailed):
    def __init__(self) -> None:
        super().__init__("forbidden", "robots.txt forbids it")


class PrivateAddress(FetchFailed):
    def __init__(self, host: str, address: str) -> None:
        super().__init__("private_address", f"{host} is at {address}, and crawl.allow_private_addresses is off")


class StaleConnection(FetchFailed):
    """The server closed an idle connection just as we used it again."""


class Refused(Exception):
    """The site's host said "too fast", and is paused."""


class SiteStopped(Exception):
    """Nothing more can be asked of this site for now."""

    def __init__(self, state: SiteState, detail: str) -> None:
        super().__init__(detail)
        self.state = state

"""What a runtime allows one run of the crawl job."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from pricedawn.fetch.guard import Resolver, system_resolver
from pricedawn.model.host import Lease


@dataclass(frozen=True, kw_only=True)
class Worker:
    lease: Lease  # taken on each host; it must outlast the deadline by the longest request and a save
    deadline: datetime  # no request starts after it
    poll_seconds: float  # how often it saves, and looks whether it has been paused
    stop: threading.Event = field(default_factory=threading.Event)  # set to make it leave early
    is_alive: Callable[[str], bool] = lambda _: True  # a dead owner's lease is free at once
    resolver: Resolver = system_resolver


class Later(Exception):
    """This worker is done with the site. A later shard goes on from its last save."""

    def __init__(self, at: datetime | None = None) -> None:
        self.at = at  # the moment before which there is no use in coming back


class LeaseLost(Exception):
    """Someone else may hold the host now, so we neither fetch nor write."""

"""The control rows of the AWS runtime."""

from dataclasses import dataclass
from datetime import datetime

from pricedawn.model.clock import is_in_the_future
from pricedawn.model.job import JobName


@dataclass(frozen=True, slots=True, kw_only=True)
class Fleet:
    """How much the fetchers may do."""

    since: datetime  # when the stack first ran: no alarm is raised for a night or a report before it
    size: int = 4  # the most shards in flight
    stopped: bool = False
    last_stopped_at: datetime | None = None  # the last time that it was stopped, or started again
    reserved: int | None = None  # the fetcher's reserved concurrency, as last seen
    deploying_until: datetime | None = None
    asked_at: datetime | None = None  # by `fleet crawl-now`
    strain: int = 0  # each step halves what the dispatcher sends
    strained_at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Ticket:
    """One piece of queued work. Only the message that has its token may do it, and only once."""

    name: str  # its job's name, as text
    until: datetime  # when the dispatcher gives that message, or its function, up for lost
    token: str | None = None  # None while nothing is queued or running
    started: bool = False
    hosts: tuple[str, ...] = ()  # a shard's
    stamp: str | None = None  # a digest of the job's inputs; it runs again when they change
    done: str | None = None  # the stamp that it last finished
    result: str | None = None
    problem: str | None = None  # why its last attempt failed, in English: only `fleet status` shows it

    @property
    def job(self) -> JobName:
        return JobName.of(self.name)

    def is_out(self, now: datetime) -> bool:
        """Tell whether its message is queued or being worked on."""
        return self.token is not None and self.until > now and not is_in_the_future(self.until, now)

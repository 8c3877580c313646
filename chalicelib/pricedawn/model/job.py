"""A job is one step of the pipeline, done for one site or for all of them."""

from dataclasses import dataclass

from pricedawn.language.problem import StoredProblem


@dataclass(frozen=True, slots=True)
class JobName:
    """As text it is "catalog", or "match:KEY". Stored tickets and queued messages hold that text."""

    step: str
    part: str | None = None  # a site's key, or a shard's number

    @classmethod
    def of(cls, text: str) -> "JobName":
        step, _, part = text.partition(":")
        return cls(step, part or None)

    def __str__(self) -> str:
        if self.part is None:
            return self.step
        return f"{self.step}:{self.part}"


@dataclass(frozen=True, slots=True, kw_only=True)
class JobOutcome:
    finished: bool = True  # False if it stopped at its deadline, and must be run again
    result: str | None = None  # a short note for the steps after it
    problem: StoredProblem | None = None  # one that trying again would not solve
    is_fatal: bool = False  # the problem leaves nothing to report on

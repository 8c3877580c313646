"""The ledger: which prices people approved, and what became of each in the shop."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

from pricedawn.language.problem import StoredProblem
from pricedawn.model.host import Lease
from pricedawn.model.product import ShopRow
from pricedawn.model.shop_price import ShopPrice


class Task(StrEnum):
    """What a person asked us to do with a batch in the shop."""

    APPLY = "apply"
    UNDO = "undo"


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskRecord:
    """Who asked for a task, and how it ended. It is open until `finished_at` is set."""

    asked_by: str | None = None
    asked_at: datetime
    finished_at: datetime | None = None
    problem: StoredProblem | None = None  # why it stopped as a whole, such as a refused key


@dataclass(frozen=True, slots=True, kw_only=True)
class Batch:
    """Prices that one person approved at once. They are applied together, and undone together."""

    id: str  # a later batch has a greater id
    approved_by: str | None = None  # an editor's address, or a name on the command line; None for a printed link
    approved_at: datetime
    currency: str
    size: int  # how many prices
    apply: TaskRecord | None = None
    undo: TaskRecord | None = None

    @property
    def open_task(self) -> Task | None:
        """What is still to be done in the shop. An undo ends the applying."""
        if self.undo:
            return None if self.undo.finished_at else Task.UNDO
        if self.apply and not self.apply.finished_at:
            return Task.APPLY
        return None

    def record_of(self, task: Task) -> TaskRecord | None:
        return self.apply if task is Task.APPLY else self.undo

    def with_record(self, task: Task, record: TaskRecord) -> "Batch":
        return replace(self, apply=record) if task is Task.APPLY else replace(self, undo=record)


class BatchState(StrEnum):
    APPROVED = "approved"
    WITHDRAWN = "withdrawn"  # before we ever sent it to the shop
    APPLYING = "applying"
    APPLIED = "applied"
    APPLY_UNFINISHED = "apply_unfinished"  # it has stopped, and not every price was written
    UNDOING = "undoing"
    UNDONE = "undone"
    UNDO_UNFINISHED = "undo_unfinished"


class Result(StrEnum):
    """What became of one price when it was applied, or undone."""

    STARTED = "started"  # the write may or may not have reached the shop
    WRITTEN = "written"  # and read back
    SKIPPED = "skipped"  # left alone on purpose, as when the shop's price has changed since
    FAILED = "failed"


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    result: Result
    at: datetime
    shop_price: Decimal | None = None  # what the shop last said that it asks
    problem: StoredProblem | None = None  # why it was skipped, or failed
    before: ShopPrice | None = None  # the field that we wrote to, as it was just before
    figure: Decimal | None = None  # what that field held afterwards; what we sent, while that is in doubt

    @property
    def may_have_changed_the_shop(self) -> bool:
        return self.before is not None and self.figure != self.before.figure


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """What a suggestion rested on. Prices are in our currency and with VAT."""

    day: date  # of the morning that made it
    suggested_price: Decimal
    rival: str  # the name of the site that it follows
    rival_price: Decimal
    rival_terms: str = ""  # the shipping, promotion or size that this price includes, as the approver read it
    rival_url: str | None = None
    rival_seen_at: datetime | None = None
    floor: Decimal | None = None
    rule: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ApprovedPrice:
    """One row of a batch. Only its two outcomes ever change."""

    batch: str
    sku: str
    title: str
    old_price: Decimal  # with VAT, as the catalogue gave it
    new_price: Decimal  # with VAT; the suggested price, unless the person typed another
    evidence: Evidence
    vat: Decimal | None = None  # the product's own; None means the shop's
    entered_net: bool = False  # the shop takes its prices without VAT; `vat` is then always set
    shop_row: ShopRow | None = None
    applied: Outcome | None = None
    undone: Outcome | None = None

    def outcome_of(self, task: Task) -> Outcome | None:
        return self.applied if task is Task.APPLY else self.undone

    def with_outcome(self, task: Task, outcome: Outcome) -> "ApprovedPrice":
        return replace(self, applied=outcome) if task is Task.APPLY else replace(self, undone=outcome)


@dataclass(frozen=True, slots=True, kw_only=True)
class WritingState:
    """Which run may write to the shop, and how long the shop has asked us to wait."""

    lease: Lease | None = None
    paused_until: datetime | None = None

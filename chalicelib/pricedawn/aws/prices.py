"""What AWS charges, and for what. List prices in US dollars for us-east-1, before tax and the free tier."""

from dataclasses import dataclass
from decimal import Decimal

_MILLION = Decimal(1_000_000)
GB_SECOND = Decimal("0.0000166667")
WRITE_UNIT = Decimal("0.625") / _MILLION
READ_UNIT = Decimal("0.125") / _MILLION
QUEUE_REQUEST = Decimal("0.40") / _MILLION
INVOCATION = Decimal("0.20") / _MILLION
FILE_READ = Decimal("0.40") / _MILLION
FILE_WRITE = Decimal(5) / _MILLION
STORED_GB_MONTH = Decimal("0.25") + Decimal("0.20")  # DynamoDB's storage, and point-in-time recovery
ALARM_MONTH = Decimal("0.10")
METRIC_MONTH = Decimal("0.30")
SECRET_MONTH = Decimal("0.40")


@dataclass(frozen=True, kw_only=True)
class Usage:
    gb_seconds: float = 0
    writes: float = 0  # DynamoDB units, like `reads`
    reads: float = 0
    messages: float = 0  # each is sent, received and deleted, and invokes a function
    file_reads: float = 0
    file_writes: float = 0

    @property
    def dollars(self) -> Decimal:
        priced = (
            (self.gb_seconds, GB_SECOND),
            (self.writes, WRITE_UNIT),
            (self.reads, READ_UNIT),
            (self.messages, 3 * QUEUE_REQUEST + INVOCATION),
            (self.file_reads, FILE_READ),
            (self.file_writes, FILE_WRITE),
        )
        return sum((Decimal(amount) * price for amount, price in priced), Decimal(0))

"""The store in one DynamoDB table. Every read is consistent, but for the barcode index."""

import random
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, TypeVar

from botocore.exceptions import BotoCoreError
from pynamodb.exceptions import DoesNotExist, PutError, PynamoDBException

from pricedawn.model.gtin import Gtin
from pricedawn.store.dynamodb_item import DynamoItem, fitted, partition_key, rows_of, to_row
from pricedawn.store.migrations import migrate
from pricedawn.store.protocol import Store, StoreUnavailable
from pricedawn.store.table import Table

T = TypeVar("T")

_BATCH = 25
_ATTEMPTS = 8
_LOCKS = 64
_LAST_CHARACTER = "\U0010ffff"
_THROTTLED = ("ProvisionedThroughputExceededException", "RequestLimitExceeded", "ThrottlingException")


class DynamoStore(Store):
    def __init__(self, name: str, sleep: Callable[[float], None] = time.sleep) -> None:
        self._name, self._sleep = name, sleep
        self._rows, self._by_gtin = rows_of(name)
        self._locks = [threading.RLock() for _ in range(_LOCKS)]  # our own threads need not race through the network
        self.throttles = 0  # how often DynamoDB has gone on refusing work after the client's own retries
        migrate(self, f"The DynamoDB table {name}")

    def get(self, table: Table[T], partition: str, sort: str) -> T | None:
        row = self._row(table, partition, sort) if sort else None
        return table.decode(row.content) if row else None

    def get_many(self, table: Table[T], partition: str, sorts: Iterable[str]) -> dict[str, T]:
        wanted, pk = {fitted(sort): sort for sort in sorts if sort}, partition_key(table, partition)
        with self._guarded():
            rows = self._rows.batch_get([(pk, sk) for sk in wanted], consistent_read=True)
            return {wanted[row.sk]: table.decode(row.content) for row in rows}

    def query(self, table: Table[T], partition: str, *, prefix: str = "", start: str = "") -> Iterator[T]:
        lowest, highest = max(prefix, start), prefix + _LAST_CHARACTER
        if lowest > highest:
            return
        among = DynamoItem.sk.between(lowest, highest) if lowest else None
        with self._guarded():
            for row in self._rows.query(partition_key(table, partition), among, consistent_read=True):
                yield table.decode(row.content)

    def scan(self, table: Table[T]) -> Iterator[T]:
        return (item for _, item in self.scan_together([table]))

    def scan_together(self, tables: Sequence[Table[Any]]) -> Iterator[tuple[Table[Any], Any]]:
        """A scan reads, and pays for, every kind of item. This gives several kinds for the price of one."""
        by_name = {table.name: table for table in tables}
        with self._guarded():
            for row in self._rows.scan(consistent_read=True):
                if table := by_name.get(row.pk.partition("#")[0]):
                    yield table, table.decode(row.content)

    def put(self, table: Table[T], items: Iterable[T]) -> None:
        rows = (to_row(self._rows, table, item) for item in items)
        self._write(list({(row.pk, row.sk): row for row in rows}.values()), delete=False)

    def delete(self, table: Table[T], partition: str, sorts: Iterable[str]) -> None:
        pk = partition_key(table, partition)
        self._write([self._rows(pk, fitted(sort)) for sort in set(sorts) if sort], delete=True)

    def update(self, table: Table[T], partition: str, sort: str, change: Callable[[T | None], T]) -> T:
        writer = uuid.uuid4().hex[:16]
        with self._locks[hash((table.name, partition, sort)) % _LOCKS]:
            for attempt in range(_ATTEMPTS):
                old = self._row(table, partition, sort)
                if old and old.writer == writer:
                    return table.decode(old.content)
                item = change(table.decode(old.content) if old else None)
                new = to_row(self._rows, table, item)
                new.writer = writer
                if (old and old.content == new.content) or self._replace(old, new):
                    return item
                self._back_off(attempt)
        raise StoreUnavailable(f"The DynamoDB table {self._name}: too many are changing {table.name} {sort} at once.")

    def offers_with_gtin(self, gtin: Gtin) -> list[tuple[str, str]]:
        with self._guarded():
            return [(row.pk.partition("#")[2], row.sk) for row in self._by_gtin.query(gtin)]

    def expire(self, now: datetime) -> None:
        """The table's time to live does this."""

    def close(self) -> None:
        """Its connections close with the process."""

    def _row(self, table: Table[T], partition: str, sort: str) -> DynamoItem | None:
        with self._guarded():
            try:
                return self._rows.get(partition_key(table, partition), fitted(sort), consistent_read=True)
            except DoesNotExist:
                return None

    def _replace(self, old: DynamoItem | None, new: DynamoItem) -> bool:
        with self._guarded():
            try:
                new.save(condition=old.unchanged if old else DynamoItem.pk.does_not_exist())
            except PutError as error:
                if error.cause_response_code == "ConditionalCheckFailedException":
                    return False
                raise
        return True

    def _write(self, rows: list[DynamoItem], delete: bool) -> None:
        for start in range(0, len(rows), _BATCH):
            left = rows[start : start + _BATCH]
            for attempt in range(_ATTEMPTS):
                if not (left := self._write_batch(left, delete)):
                    break
                self.throttles += 1
                self._back_off(attempt)
            else:
                raise StoreUnavailable(f"The DynamoDB table {self._name} is throttled, and left items unwritten.")

    def _write_batch(self, rows: list[DynamoItem], delete: bool) -> list[DynamoItem]:
        """Gives the rows that DynamoDB left unprocessed. PynamoDB sends those again, but without a pause."""
        batch = self._rows.batch_write()
        for row in rows:
            (batch.delete if delete else batch.save)(row)
        with self._guarded():
            try:
                batch.commit()
            except PutError:
                if not batch.failed_operations:
                    raise
        keys = (op["DeleteRequest"]["Key"] if delete else op["PutRequest"]["Item"] for op in batch.failed_operations)
        left = {(key["pk"]["S"], key["sk"]["S"]) for key in keys}
        return [row for row in rows if (row.pk, row.sk) in left]

    def _back_off(self, attempt: int) -> None:
        self._sleep(random.uniform(0.5, 1) * 0.05 * 2**attempt)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (PynamoDBException, BotoCoreError) as error:
            self.throttles += getattr(error, "cause_response_code", None) in _THROTTLED
            cause = str(getattr(error, "cause", None) or error).rstrip(".")
            raise StoreUnavailable(f"The DynamoDB table {self._name} can't be used: {cause}.") from error

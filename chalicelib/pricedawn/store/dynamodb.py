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
from pricedawn.store.dynamodb_item import DynamoItem, partition_key, rows_of, shortened_key, to_row
from pricedawn.store.migrations import check_format, migrate
from pricedawn.store.protocol import Store, StoreUnavailable
from pricedawn.store.table import LAST_CHARACTER, Table
from pricedawn.store.versions import changes_version

T = TypeVar("T")

_ROWS_PER_WRITE = 25  # the most that DynamoDB writes in one call
_ATTEMPTS = 8
_LOCKS = 64
_THROTTLING_CODES = ("ProvisionedThroughputExceededException", "RequestLimitExceeded", "ThrottlingException")


class DynamoStore(Store):
    def __init__(self, name: str, sleep: Callable[[float], None] = time.sleep, *, upgrade: bool = True) -> None:
        """Open the table. Without `upgrade`, an older format keeps its number, and its release can go on using it."""
        self._name = name
        self._sleep = sleep
        self._model, self._by_gtin = rows_of(name)
        self._locks = [threading.RLock() for _ in range(_LOCKS)]  # our own threads need not race through the network
        self.throttles = 0  # how often DynamoDB has gone on refusing work after the client's own retries
        if upgrade:
            self.upgrade()
        else:
            check_format(self, f"The DynamoDB table {name}")

    def upgrade(self) -> None:
        """Bring the table to this release's format, or refuse a newer one."""
        migrate(self, f"The DynamoDB table {self._name}")

    def get(self, table: Table[T], partition: str, sort: str) -> T | None:
        if not sort:  # DynamoDB refuses an empty key
            return None
        return _decoded(table, self._read_row(table, partition, sort))

    def get_many(self, table: Table[T], partition: str, sorts: Iterable[str]) -> dict[str, T]:
        pk = partition_key(table, partition)
        wanted = {shortened_key(sort): sort for sort in sorts if sort}
        with self._translated_errors():
            rows = self._model.batch_get([(pk, sk) for sk in wanted], consistent_read=True)
            return {wanted[row.sk]: table.decode(row.content) for row in rows}

    def query(self, table: Table[T], partition: str, *, prefix: str = "", start: str = "") -> Iterator[T]:
        lowest = max(prefix, start)
        highest = prefix + LAST_CHARACTER
        if lowest > highest:
            return
        in_range = DynamoItem.sk.between(lowest, highest) if lowest else None
        with self._translated_errors():
            for row in self._model.query(partition_key(table, partition), in_range, consistent_read=True):
                yield table.decode(row.content)

    def scan(self, table: Table[T]) -> Iterator[T]:
        return (item for _, item in self.scan_together([table]))

    def scan_together(self, tables: Sequence[Table[Any]]) -> Iterator[tuple[Table[Any], Any]]:
        """Give the items of several tables in one pass. A scan reads, and pays for, every kind of item."""
        by_name = {table.name: table for table in tables}
        with self._translated_errors():
            for row in self._model.scan(consistent_read=True):
                table = by_name.get(row.pk.partition("#")[0])
                if table:
                    yield table, table.decode(row.content)

    @changes_version
    def put(self, table: Table[T], items: Iterable[T]) -> None:
        rows = (to_row(self._model, table, item) for item in items)
        last_of_each_key = {(row.pk, row.sk): row for row in rows}
        self._write(list(last_of_each_key.values()), delete=False)

    @changes_version
    def delete(self, table: Table[T], partition: str, sorts: Iterable[str]) -> None:
        pk = partition_key(table, partition)
        self._write([self._model(pk, shortened_key(sort)) for sort in set(sorts) if sort], delete=True)

    @changes_version
    def update(self, table: Table[T], partition: str, sort: str, change: Callable[[T | None], T]) -> T:
        writer = uuid.uuid4().hex[:16]
        with self._locks[hash((table.name, partition, sort)) % _LOCKS]:
            for attempt in range(_ATTEMPTS):
                old = self._read_row(table, partition, sort)
                if old and old.writer == writer:  # our last attempt did succeed, and only its answer was lost
                    return table.decode(old.content)
                item = change(_decoded(table, old))
                new = to_row(self._model, table, item)
                new.writer = writer
                if (old and old.content == new.content) or self._write_if_unchanged(old, new):
                    return item
                self._back_off(attempt)
        raise StoreUnavailable(f"The DynamoDB table {self._name}: too many are changing {table.name} {sort} at once.")

    def offers_with_gtin(self, gtin: Gtin) -> list[tuple[str, str]]:
        with self._translated_errors():
            return [(row.pk.partition("#")[2], row.sk) for row in self._by_gtin.query(gtin)]

    def expire(self, now: datetime) -> None:
        """The table's time to live does this."""

    def close(self) -> None:
        """Its connections close with the process."""

    def _read_row(self, table: Table[T], partition: str, sort: str) -> DynamoItem | None:
        with self._translated_errors():
            try:
                return self._model.get(partition_key(table, partition), shortened_key(sort), consistent_read=True)
            except DoesNotExist:
                return None

    def _write_if_unchanged(self, old: DynamoItem | None, new: DynamoItem) -> bool:
        condition = old.unchanged if old else DynamoItem.pk.does_not_exist()
        with self._translated_errors():
            try:
                new.save(condition=condition)
            except PutError as error:
                if error.cause_response_code == "ConditionalCheckFailedException":
                    return False
                raise
        return True

    def _write(self, rows: list[DynamoItem], *, delete: bool) -> None:
        for start in range(0, len(rows), _ROWS_PER_WRITE):
            left = rows[start : start + _ROWS_PER_WRITE]
            for attempt in range(_ATTEMPTS):
                left = self._write_batch(left, delete=delete)
                if not left:
                    break
                self.throttles += 1
                self._back_off(attempt)
            else:
                raise StoreUnavailable(f"The DynamoDB table {self._name} is throttled, and left items unwritten.")

    def _write_batch(self, rows: list[DynamoItem], *, delete: bool) -> list[DynamoItem]:
        """Write once, and give the rows that DynamoDB left unprocessed, for the caller to send after a pause."""
        batch = self._model.batch_write()
        for row in rows:
            if delete:
                batch.delete(row)
            else:
                batch.save(row)
        with self._translated_errors():
            try:
                batch.commit()
            except PutError:
                if not batch.failed_operations:
                    raise
        if delete:
            keys = [operation["DeleteRequest"]["Key"] for operation in batch.failed_operations]
        else:
            keys = [operation["PutRequest"]["Item"] for operation in batch.failed_operations]
        left = {(key["pk"]["S"], key["sk"]["S"]) for key in keys}
        return [row for row in rows if (row.pk, row.sk) in left]

    def _back_off(self, attempt: int) -> None:
        self._sleep(random.uniform(0.5, 1) * 0.05 * 2**attempt)

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        """Turn the libraries' errors into StoreUnavailable."""
        try:
            yield
        except (PynamoDBException, BotoCoreError) as error:
            if getattr(error, "cause_response_code", None) in _THROTTLING_CODES:
                self.throttles += 1
            cause = str(getattr(error, "cause", None) or error).rstrip(".")
            raise StoreUnavailable(f"The DynamoDB table {self._name} can't be used: {cause}.") from error


def _decoded(table: Table[T], row: DynamoItem | None) -> T | None:
    return table.decode(row.content) if row else None

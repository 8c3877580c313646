"""How every kind of item lies in the one DynamoDB table."""

import hashlib
import zlib
from typing import Any, TypeVar

from pynamodb.attributes import BinaryAttribute, NumberAttribute, UnicodeAttribute
from pynamodb.expressions.condition import Condition
from pynamodb.indexes import GlobalSecondaryIndex, KeysOnlyProjection
from pynamodb.models import Model

from pricedawn.store.table import Table

T = TypeVar("T")

_WRITE_UNIT = 1024  # bytes, with the attributes' names
_NAMES_AND_EXTRAS = 70
_MAX_KEY_BYTES = 1000  # DynamoDB takes 1,024 in a sort key


class ByGtin(GlobalSecondaryIndex["DynamoItem"]):  # type: ignore[no-untyped-call]
    """Sparse and keys-only, so that a new price costs no write here."""

    class Meta:
        index_name = "by_gtin"
        projection = KeysOnlyProjection()

    gtin = UnicodeAttribute(hash_key=True)


class DynamoItem(Model):
    pk = UnicodeAttribute(hash_key=True)  # "TABLE#PARTITION"
    sk = UnicodeAttribute(range_key=True)
    body = UnicodeAttribute(null=True)  # JSON, which an operator can read in the console
    packed = BinaryAttribute(null=True, legacy_encoding=False)  # or the same through zlib, when that saves units
    gtin = UnicodeAttribute(null=True)
    expires = NumberAttribute(null=True)
    writer = UnicodeAttribute(null=True)  # tells an update whose answer was lost that it did succeed

    @property
    def content(self) -> bytes:
        return zlib.decompress(self.packed) if self.packed else self.body.encode()

    @property
    def unchanged(self) -> Condition:
        return DynamoItem.packed == self.packed if self.packed else DynamoItem.body == self.body


def rows_of(name: str) -> tuple[type[DynamoItem], ByGtin]:
    """PynamoDB binds a model to one table, so each store has a subclass of its own."""

    class BoundRow(DynamoItem):
        class Meta:
            table_name = name
            connect_timeout_seconds = 5
            read_timeout_seconds = 10
            max_pool_connections = 30  # a thread for each host of a shard

        by_gtin = ByGtin()

    return BoundRow, BoundRow.by_gtin


def to_row(rows: type[DynamoItem], table: Table[T], item: T) -> DynamoItem:
    (partition, sort), body, expires = table.key(item), table.encode(item), table.expires(item)
    row = rows(partition_key(table, partition), fitted(sort), gtin=table.gtin(item))
    if len(body) + len(row.pk.encode()) + len(row.sk.encode()) + _NAMES_AND_EXTRAS > _WRITE_UNIT:
        row.packed = zlib.compress(body)
    else:
        row.body = body.decode()
    if expires:
        row.expires = int(expires.timestamp())
    return row


def partition_key(table: Table[Any], partition: str) -> str:
    return fitted(f"{table.name}#{partition}")


def fitted(key: str) -> str:
    """A key that is too long ends in its hash. The item's body still has all of it."""
    if len(encoded := key.encode()) <= _MAX_KEY_BYTES:
        return key
    return encoded[: _MAX_KEY_BYTES - 64].decode(errors="ignore") + hashlib.sha256(encoded).hexdigest()

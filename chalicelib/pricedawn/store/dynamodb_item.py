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

_WRITE_UNIT_BYTES = 1024  # DynamoDB charges for a write by this size
_OVERHEAD_BYTES = 70  # the attributes' names, and the small attributes
_MAX_KEY_BYTES = 1000  # DynamoDB takes 1,024 in a sort key


class ByGtin(GlobalSecondaryIndex["DynamoItem"]):  # type: ignore[no-untyped-call]
    """The index of barcodes. It holds only keys, so that a new price costs no write here."""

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
        if self.packed:
            return zlib.decompress(self.packed)
        return self.body.encode()

    @property
    def unchanged(self) -> Condition:
        """The condition that the stored row still has this content."""
        if self.packed:
            return DynamoItem.packed == self.packed
        return DynamoItem.body == self.body


def rows_of(name: str) -> tuple[type[DynamoItem], ByGtin]:
    """Make the model and the index for one DynamoDB table. PynamoDB binds a model class to a single table."""

    class BoundRow(DynamoItem):
        class Meta:
            table_name = name
            connect_timeout_seconds = 5
            read_timeout_seconds = 10
            max_pool_connections = 30  # a thread for each host of a shard

        by_gtin = ByGtin()

    return BoundRow, BoundRow.by_gtin


def to_row(model: type[DynamoItem], table: Table[T], item: T) -> DynamoItem:
    """Encode an item. It is compressed if it would otherwise cost more than one write unit."""
    partition, sort = table.key(item)
    row = model(partition_key(table, partition), shortened_key(sort), gtin=table.gtin(item))
    body = table.encode(item)
    size = len(body) + len(row.pk.encode()) + len(row.sk.encode()) + _OVERHEAD_BYTES
    if size > _WRITE_UNIT_BYTES:
        row.packed = zlib.compress(body)
    else:
        row.body = body.decode()
    expires = table.expires(item)
    if expires:
        row.expires = int(expires.timestamp())
    return row


def partition_key(table: Table[Any], partition: str) -> str:
    return shortened_key(f"{table.name}#{partition}")


def shortened_key(key: str) -> str:
    """Replace the end of a key that is too long with its hash. The item's body still has all of it."""
    encoded = key.encode()
    if len(encoded) <= _MAX_KEY_BYTES:
        return key
    hashed = hashlib.sha256(encoded).hexdigest()
    return encoded[: _MAX_KEY_BYTES - len(hashed)].decode(errors="ignore") + hashed

"""The marks by which `store/versions.py` tells that a table has not changed."""

from dataclasses import dataclass

from pricedawn.store.table import CONTROL, Table


@dataclass(frozen=True)
class TableVersion:
    table: str
    mark: str


VERSIONS = Table("version", TableVersion, lambda version: (CONTROL, version.table))

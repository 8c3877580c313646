"""Every table, in one module for each subject."""

import importlib
import pkgutil
from typing import Any

from pricedawn.store.table import Table


def all_tables() -> list[Table[Any]]:
    """Find the tables at the top level of this folder's modules. Copies and purges miss one that stands elsewhere."""
    tables = {}
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{found.name}")
        for value in vars(module).values():
            if isinstance(value, Table):
                tables[value.name] = value
    return list(tables.values())

"""Every table, in one module for each subject."""

import importlib
import pkgutil
from typing import Any

from pricedawn.store.table import Table


def all_tables() -> list[Table[Any]]:
    modules = [importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    tables = {item.name: item for module in modules for item in vars(module).values() if isinstance(item, Table)}
    return list(tables.values())

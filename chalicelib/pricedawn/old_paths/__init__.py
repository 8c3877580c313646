"""Keep the import paths of earlier releases working, with a DeprecationWarning. `table.py` lists them."""

import sys
import warnings
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from pricedawn.old_paths.table import MOVED_MODULES, MOVED_NAMES

_PACKAGE = "pricedawn."


def keep_old_paths_working() -> None:
    sys.meta_path.insert(0, _OldPathFinder())


class _OldPathFinder:
    """Python asks this first about every import. It answers only for the modules in the table."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        module = name.removeprefix(_PACKAGE)
        if module == name or not (module in MOVED_MODULES or module in MOVED_NAMES):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:  # it is gone, though an upgrade may have left its empty folder
            spec = ModuleSpec(name, loader=None, is_package=True)
        spec.loader = _OldPathLoader(module, spec.loader)  # type: ignore[assignment]
        return spec


class _OldPathLoader:
    """Loads a module as usual, or an empty one if it is gone, and lets it find the names that have left it."""

    def __init__(self, module: str, usual_loader: Any) -> None:
        self._module = module
        self._usual_loader = usual_loader

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self._usual_loader:
            self._usual_loader.exec_module(module)
        vars(module)["__getattr__"] = partial(_moved_name, self._module)

    def __getattr__(self, name: str) -> Any:
        """Pass on whatever else is asked of a loader, such as a package's data files."""
        return getattr(self._usual_loader, name)


def _moved_name(module: str, name: str) -> Any:
    """Find a name in its new home, and warn the caller."""
    new_path = MOVED_NAMES.get(module, {}).get(name)
    if new_path is None and module in MOVED_MODULES and not name.startswith("__"):
        new_path = f"{MOVED_MODULES[module]}.{name}"
    if new_path is None:
        raise AttributeError(f"module '{_PACKAGE}{module}' has no attribute {name!r}")
    new_module, _, new_name = new_path.rpartition(".")
    value = getattr(import_module(_PACKAGE + new_module), new_name)
    warnings.warn(f"{_PACKAGE}{module}.{name} is now {_PACKAGE}{new_path}.", DeprecationWarning, stacklevel=2)
    return value

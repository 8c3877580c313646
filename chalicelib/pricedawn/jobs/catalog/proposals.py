"""A catalogue or a price list that an editor proposes: it is shown beside the one in use, and then confirmed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from pricedawn.catalog.differences import Differences, differences_between
from pricedawn.jobs.catalog.loading import (
    CatalogLooksSpoiled,
    catalog_versions,
    load_catalog,
    read_new_source,
    use_source,
)
from pricedawn.jobs.catalog.reading import main_problem
from pricedawn.jobs.context import Context
from pricedawn.jobs.file_versions import FileVersions
from pricedawn.jobs.user_files import UserFile
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.product import Catalog
from pricedawn.store.protocol import StoreUnavailable


@dataclass(frozen=True, kw_only=True)
class Preview:
    proposal: str  # names the file that was shown, so that nobody confirms another editor's
    differences: Differences
    warnings: list[Problem]  # each needs accepting
    currencies: Mapping[str, str] = field(default_factory=dict)  # by SKU, where a price is not in ours

    @property
    def main_problem(self) -> Problem | None:
        return main_problem(self.differences.after)


class Replaceable(Protocol):
    """What an upload can replace. Both methods raise UserError, having changed nothing, for an unusable file."""

    @property
    def versions(self) -> FileVersions: ...

    def preview(self, source: UserFile) -> Preview: ...

    def use(self, source: UserFile, *, accept_warnings: bool) -> bool:
        """Put the source to use. Give False, having changed nothing, if it has warnings that were not accepted."""


@dataclass(frozen=True)
class ReplaceableCatalog:
    context: Context

    @property
    def versions(self) -> FileVersions:
        return catalog_versions(self.context)

    def in_use(self) -> Catalog | None:
        """Give None while there is no catalogue that can be read."""
        try:
            return load_catalog(self.context)
        except StoreUnavailable:
            raise
        except UserError:
            return None

    def preview(self, source: UserFile) -> Preview:
        in_use = self.in_use() or Catalog(products=())
        catalog, warnings = read_new_source(self.context, source)
        return Preview(proposal=source.digest, differences=differences_between(in_use, catalog), warnings=warnings)

    def use(self, source: UserFile, *, accept_warnings: bool) -> bool:
        try:
            use_source(self.context, source, accept_warnings=accept_warnings)
        except CatalogLooksSpoiled:
            return False
        return True


def propose(subject: Replaceable, source: UserFile) -> Preview:
    """Keep the source aside, and say what it would change. Raises UserError if it can't be read."""
    preview = subject.preview(source)
    subject.versions.proposed.write(source)
    return preview


def proposed_source(subject: Replaceable, proposal: str) -> UserFile | None:
    """Give the file that a preview showed, unless it was confirmed, dropped or followed by another."""
    source = subject.versions.proposed.read()
    return source if source and source.digest == proposal else None


def confirm(subject: Replaceable, source: UserFile, *, accept_warnings: bool) -> bool:
    """Put the proposed source to use. Give False if it has warnings that were not accepted."""
    is_used = subject.use(source, accept_warnings=accept_warnings)
    if is_used:
        drop_proposal(subject)
    return is_used


def drop_proposal(subject: Replaceable) -> None:
    subject.versions.proposed.delete()

"""A catalogue that an editor proposes: it is shown beside the one in use, and replaces it once they confirm."""

from dataclasses import dataclass

from pricedawn.catalog.differences import Differences, differences_between
from pricedawn.jobs.catalog.loading import load_catalog, read_new_source, use_source
from pricedawn.jobs.catalog.reading import main_problem
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.user_files import UserFile
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.product import Catalog
from pricedawn.store import file_names
from pricedawn.store.protocol import StoreUnavailable


@dataclass(frozen=True, kw_only=True)
class Preview:
    proposal: str  # names the file that was shown, so that nobody confirms another editor's
    differences: Differences
    warnings: list[Problem]  # each needs accepting

    @property
    def main_problem(self) -> Problem | None:
        return main_problem(self.differences.after)


def catalog_in_use(context: Context) -> Catalog | None:
    """Give None while there is no catalogue that can be read."""
    try:
        return load_catalog(context)
    except StoreUnavailable:
        raise
    except UserError:
        return None


def propose(context: Context, source: UserFile) -> Preview:
    """Keep the source aside, and say what it would change. Raises UserError if it can't be read."""
    in_use = catalog_in_use(context) or Catalog(products=())
    catalog, warnings = read_new_source(context, source)
    _proposal_file(context).write(source)
    return Preview(proposal=source.digest, differences=differences_between(in_use, catalog), warnings=warnings)


def proposed_source(context: Context, proposal: str) -> UserFile | None:
    """Give the file that a preview showed, unless it was confirmed, dropped or followed by another."""
    source = _proposal_file(context).read()
    return source if source and source.digest == proposal else None


def confirm(context: Context, source: UserFile, *, accept_warnings: bool) -> None:
    """Put the proposed source to use. Raises CatalogLooksSpoiled if it has warnings that were not accepted."""
    use_source(context, source, accept=accept_warnings)
    drop_proposal(context)


def drop_proposal(context: Context) -> None:
    _proposal_file(context).delete()


def _proposal_file(context: Context) -> KeptFile[UserFile]:
    return KeptFile(context.files, file_names.CATALOG_PROPOSED, UserFile)

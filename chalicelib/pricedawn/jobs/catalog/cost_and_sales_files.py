"""The files of costs and sales that go with the catalogue."""

from contextlib import suppress
from dataclasses import dataclass, replace

from pricedawn.catalog.figures import join_figures
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.services import without_secrets
from pricedawn.jobs.user_files import UserFile, read_user_file
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.address import digest
from pricedawn.model.product import Catalog, CatalogProblem
from pricedawn.store import file_names


@dataclass(frozen=True)
class FiguresFile:
    """A file of costs or of sales as it is today, or why it can't be had."""

    address: str
    source: UserFile | None = None
    failure: StoredProblem = ""

    @property
    def fingerprint(self) -> str:
        """Changes when the file does, or the reason for its failure."""
        if self.source:
            return self.source.digest
        return str(self.failure)


def read_figures_files(context: Context, *, fresh: bool) -> list[FiguresFile]:
    """Get the files of costs and of sales that the settings name. One file may be both."""
    settings = context.settings.catalog
    files = []
    for address in dict.fromkeys((settings.costs, settings.sales)):
        if not address:
            continue
        try:
            files.append(FiguresFile(address, source=read_user_file(context, address, fresh=fresh)))
        except UserError as error:
            files.append(FiguresFile(address, failure=error.problem))
    return files


def join_figures_file(context: Context, catalog: Catalog, file: FiguresFile) -> Catalog:
    """Add a file's figures to the catalogue. If it fails, its last good copy stands in, and the failure is listed."""
    kept_name = file_names.last_good_figures(digest(file.address, context.settings.shop.currency))
    kept = KeptFile(context.files, kept_name, UserFile)
    failure = file.failure
    if file.source:
        try:
            catalog = _join(context, catalog, file.source)
        except UserError as error:
            failure = error.problem
        else:
            kept.write(file.source)
            return catalog

    name, cause = _name_and_cause(failure, file.address)
    outcome = Problem.of("catalog.figures_left_out", cause=cause)
    last_good = kept.read()
    if last_good:
        with suppress(UserError):
            catalog = _join(context, catalog, last_good)
            outcome = Problem.of("catalog.last_good_figures", cause=cause)
    return replace(catalog, problems=(CatalogProblem(file=name, cause=outcome), *catalog.problems))


def _join(context: Context, catalog: Catalog, source: UserFile) -> Catalog:
    return join_figures(
        catalog,
        content=source.content,
        file=source.name,
        currency=context.settings.shop.currency,
        columns=context.settings.catalog.columns.mapped,
        decimal_separator=context.settings.catalog.decimal_separator,
    )


def _name_and_cause(failure: StoredProblem, address: str) -> tuple[str, object]:
    """Take apart a problem that `in_file` made, so that the file is not named twice."""
    if isinstance(failure, Problem) and failure.code == "place.file":
        return str(failure.values["file"]), failure.values["cause"]
    return without_secrets(address), failure

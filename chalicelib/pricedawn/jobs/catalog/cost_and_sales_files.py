"""The files of costs and sales that go with the catalogue."""

from contextlib import suppress
from dataclasses import replace

from pricedawn.catalog.figures import join_figures
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.user_files import UserFile, read_user_file
from pricedawn.language.errors import UserError
from pricedawn.model.address import digest
from pricedawn.model.product import Catalog, CatalogProblem
from pricedawn.store import file_names


def read_second_file(context: Context, address: str, fresh: bool) -> UserFile | str:
    """The file, or why it can't be had."""
    try:
        return read_user_file(context, address, fresh=fresh)
    except UserError as error:
        return str(error)


def join_second_file(context: Context, catalog: Catalog, address: str, second: UserFile | str) -> Catalog:
    """A second file that fails costs no product: its last good copy stands in, and the failure is listed."""
    settings, currency = context.settings.catalog, context.settings.shop.currency

    def joined(source: UserFile) -> Catalog:
        columns, separator = settings.columns.mapped, settings.decimal_separator
        return join_figures(
            catalog, source.content, source.name, currency, columns=columns, decimal_separator=separator
        )

    kept = KeptFile(context.files, file_names.last_good_figures(digest(address, currency)), UserFile)
    if isinstance(second, UserFile):
        try:
            catalog = joined(second)
        except UserError as error:
            second = str(error)
        else:
            kept.write(second)
            return catalog
    outcome = "Its figures are left out."
    if last_good := kept.read():
        with suppress(UserError):
            catalog, outcome = joined(last_good), "Its last good copy is used."
    file, _, cause = second.partition(": ")
    return replace(catalog, problems=(CatalogProblem(file=file, message=f"{cause} {outcome}"), *catalog.problems))

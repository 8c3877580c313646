"""The merchant's catalogue for today: theirs when it is sound, and otherwise the last one that was."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NoReturn

from pricedawn import __version__
from pricedawn.catalog.differences import differences_between, signs_of_damage, signs_of_shrinking
from pricedawn.jobs.catalog.cost_and_sales_files import FiguresFile, read_figures_files
from pricedawn.jobs.catalog.own_shop import read_own_shop
from pricedawn.jobs.catalog.reading import own_shop_shows_net, read_source, with_main_problem
from pricedawn.jobs.context import Context
from pricedawn.jobs.file_versions import FileVersions, uploaded_source
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.user_files import UserFile, read_user_file
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem
from pricedawn.model.address import digest
from pricedawn.model.file_address import FileAddress
from pricedawn.model.product import Catalog
from pricedawn.store import file_names

_READER_REVISION = 5  # raise it when the same file would be read differently, so that kept products are made again


class CatalogLooksSpoiled(UserError):
    """The catalogue can be read, but differs from the last good one in a way that a person must accept."""

    def __init__(self, problem: Problem, finding: Problem) -> None:
        super().__init__(problem)
        self.finding = finding  # the problem without the advice on how to accept it


class CatalogShrank(CatalogLooksSpoiled):
    """It has far fewer products than the last good one."""


@dataclass(frozen=True)
class _KeptCatalog:
    """The products of the last good catalogue, kept so that an unchanged file is not read again."""

    origin: str  # a digest of where the catalogue is and of its currency
    inputs: str  # a digest of all that went into it
    catalog: Catalog
    source: str = ""  # the digest of its file
    terms: str = ""  # a digest of the settings by which it was read

    def still_holds(self, inputs: str, now: datetime) -> bool:
        """Tell whether the inputs are the same, and no sale has started or ended since."""
        return self.inputs == inputs and now <= (self.catalog.valid_until or now)


def load_catalog(
    context: Context, *, fresh: bool = False, accept_shrink: bool = False, fall_back: bool = True
) -> Catalog:
    """Give today's catalogue, or else the last good one with the reason in `fallback`. `fresh` asks URLs again.

    `accept_shrink` takes one that has shrunk, or looks spoiled in any other way.
    Raises UserError only when today's can't be used and there is no earlier one, or `fall_back` is off.
    """
    try:
        source = catalog_versions(context, fresh=fresh).todays()
        return _catalog_of(context, source, fresh=fresh, accept_warnings=accept_shrink)
    except UserError as error:
        if not fall_back:
            raise
        last_good = catalog_versions(context).last_good.read()
        if not last_good:
            raise
        try:
            catalog = _catalog_of(context, last_good, accept_warnings=True, is_fallback=True)
        except UserError:  # the settings have changed, and it doesn't fit them either
            raise error from None
        return replace(catalog, fallback=error.problem, can_be_accepted=isinstance(error, CatalogLooksSpoiled))


def replace_catalog(context: Context, file_name: str, content: bytes, *, accept_shrink: bool = False) -> Catalog:
    """Use an upload until the source in the settings changes. Raises UserError, having changed nothing."""
    return use_source(context, uploaded_source(context, file_name, content), accept_warnings=accept_shrink)


def use_source(context: Context, source: UserFile, *, accept_warnings: bool) -> Catalog:
    """Use this source until the one in the settings changes. Raises UserError, having changed nothing."""
    catalog = _catalog_of(context, source, accept_warnings=accept_warnings)
    catalog_versions(context).use(source)
    return catalog


def catalog_versions(context: Context, *, fresh: bool = False) -> FileVersions:
    return FileVersions(
        context=context,
        names=file_names.catalog_versions(context.settings.shop.currency),
        origin=_origin(context),
        read_configured=lambda: _configured_source(context, fresh=fresh),
    )


def _configured_source(context: Context, *, fresh: bool) -> UserFile:
    address = context.settings.shop.catalog
    if FileAddress.of(address).is_own_shop:
        return read_own_shop(context, address)
    return read_user_file(context, address, fresh=fresh)


def _catalog_of(
    context: Context, source: UserFile, *, accept_warnings: bool, fresh: bool = False, is_fallback: bool = False
) -> Catalog:
    """Read the source unless it was the last one read, and keep it as the last good one. Raises UserError."""
    figures_files = read_figures_files(context, fresh=fresh)
    inputs = _digest_of_inputs(context, source, figures_files)
    kept_file = _products_file(context)
    previous = kept_file.read()
    if previous and previous.still_holds(inputs, context.clock.now()):
        return _with_age(context, previous.catalog, source)

    catalog = read_source(context, source, figures_files)
    if not accept_warnings:
        warnings = _warnings(context, source, catalog=catalog, previous=previous)
        if warnings:
            _refuse(source, catalog, warnings[0])
    origin = _origin(context)
    if not is_fallback:
        catalog_versions(context).keep_as_last_good(source)
    elif previous:
        origin = previous.origin  # a new source that failed must not later be held to the old one's size
    kept_file.write(_KeptCatalog(origin, inputs, catalog, source=source.digest, terms=_digest_of_settings(context)))
    return _with_age(context, catalog, source)


def _digest_of_inputs(context: Context, source: UserFile, figures_files: list[FiguresFile]) -> str:
    settings = context.settings
    circumstances = (__version__, _READER_REVISION, settings.shop, settings.catalog, source.name, source.updated_at)
    fingerprints = (file.fingerprint for file in figures_files)
    return digest(repr(circumstances), own_shop_shows_net(context), source.digest, *fingerprints)


def _with_age(context: Context, catalog: Catalog, source: UserFile) -> Catalog:
    now = context.clock.now()
    age = now - (source.updated_at or now)
    is_old = age > timedelta(days=context.settings.catalog.max_age_days)
    return replace(catalog, updated_at=source.updated_at, old=is_old)


def read_new_source(context: Context, source: UserFile) -> tuple[Catalog, list[Problem]]:
    """Read a source without putting it to use. Also give what a person would have to accept. Raises UserError."""
    catalog = read_source(context, source, read_figures_files(context, fresh=False))
    return catalog, _warnings(context, source, catalog=catalog, previous=_products_file(context).read())


def _warnings(context: Context, source: UserFile, *, catalog: Catalog, previous: _KeptCatalog | None) -> list[Problem]:
    """List how the catalogue looks spoiled beside the last good one. A shrinkage comes first."""
    if not previous or previous.origin != _origin(context):
        return []
    min_share = context.settings.catalog.min_share
    warnings = signs_of_shrinking(previous.catalog, catalog, min_share)
    is_another_file = previous.source != source.digest and not FileAddress.of(source.name).is_own_shop
    if is_another_file and previous.terms == _digest_of_settings(context):  # new settings change figures on purpose
        warnings += signs_of_damage(differences_between(previous.catalog, catalog), min_share)
    return warnings


def _refuse(source: UserFile, catalog: Catalog, warning: Problem) -> NoReturn:
    with_advice = Problem.of("catalog.accept_if_right", cause=warning)
    error = CatalogShrank if warning.code == "catalog.shrank" else CatalogLooksSpoiled
    raise error(
        in_file(source.name, with_main_problem(with_advice, catalog)),
        finding=in_file(source.name, with_main_problem(warning, catalog)),
    )


def _digest_of_settings(context: Context) -> str:
    return digest(repr(context.settings.catalog), context.settings.shop.vat)


def _products_file(context: Context) -> KeptFile[_KeptCatalog]:
    return KeptFile(context.files, file_names.CATALOG_PRODUCTS, _KeptCatalog)


def _origin(context: Context) -> str:
    return digest(context.settings.shop.catalog, context.settings.shop.currency)

"""The merchant's catalogue for today: theirs when it is sound, and otherwise the last one that was."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pricedawn import __version__
from pricedawn.catalog.figures import FIGURES
from pricedawn.catalog.own_shop import catalog_of_listings
from pricedawn.catalog.products import read_catalog
from pricedawn.catalog.vat import VatTerms, with_vat_terms
from pricedawn.jobs.catalog.cost_and_sales_files import FiguresFile, join_figures_file, read_figures_files
from pricedawn.jobs.catalog.own_shop import listings_in, read_own_shop
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.user_files import UserFile, read_user_file
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem
from pricedawn.model.address import digest
from pricedawn.model.file_address import FileAddress
from pricedawn.model.product import Catalog, CatalogProblem
from pricedawn.settings.parse import SETTINGS_FILE
from pricedawn.store import file_names

_LEAST_LOSS = 4  # products: a list of three that becomes one was edited, not cut short
_MAX_UPLOAD_NAME = 200  # characters
_READER_REVISION = 3  # raise it when the same file would be read differently, so that kept products are made again


class CatalogShrank(UserError):
    """The catalogue can be read, but has far fewer products than the last good one."""

    def __init__(self, problem: Problem, finding: Problem) -> None:
        super().__init__(problem)
        self.finding = finding  # the problem without the advice on how to accept it


@dataclass(frozen=True)
class _KeptCatalog:
    """The products of the last good catalogue, kept so that an unchanged file is not read again."""

    origin: str  # a digest of where the catalogue is and of its currency
    inputs: str  # a digest of all that went into it
    catalog: Catalog

    def still_holds(self, inputs: str, now: datetime) -> bool:
        """Tell whether the inputs are the same, and no sale has started or ended since."""
        return self.inputs == inputs and now <= (self.catalog.valid_until or now)


@dataclass(frozen=True)
class _UploadedCatalog:
    source: UserFile
    origin: str
    replaces: str | None  # the digest of what the settings' source held at the time


def load_catalog(
    context: Context, *, fresh: bool = False, accept_shrink: bool = False, fall_back: bool = True
) -> Catalog:
    """Give today's catalogue, or else the last good one with the reason in `fallback`. `fresh` asks URLs again.

    Raises UserError only when today's can't be used and there is no earlier one, or `fall_back` is off.
    """
    try:
        source = _todays_source(context, fresh=fresh)
        return _catalog_of(context, source, fresh=fresh, accept_shrink=accept_shrink)
    except UserError as error:
        if not fall_back:
            raise
        last_good = _last_good_file(context).read()
        if not last_good:
            raise
        try:
            catalog = _catalog_of(context, last_good, accept_shrink=True, is_fallback=True)
        except UserError:  # the settings have changed, and it doesn't fit them either
            raise error from None
        return replace(catalog, fallback=error.problem)


def replace_catalog(context: Context, file_name: str, content: bytes, *, accept_shrink: bool = False) -> Catalog:
    """Use an upload until the source in the settings changes. Raises UserError, having changed nothing."""
    source = UserFile(_upload_name(file_name), content, context.clock.now())
    try:
        replaces = _configured_source(context, fresh=False).digest
    except UserError:
        replaces = None
    catalog = _catalog_of(context, source, accept_shrink=accept_shrink)
    _upload_file(context).write(_UploadedCatalog(source, _origin(context), replaces))
    return catalog


def _upload_name(file_name: str) -> str:
    """Give the name without its folders, and without a colon, so that it can't pass for "site:NAME"."""
    name = file_name.replace("\\", "/").rpartition("/")[2]
    return name.replace(":", "_")[:_MAX_UPLOAD_NAME] or "upload"


def _todays_source(context: Context, *, fresh: bool) -> UserFile:
    """Give the upload while the source that it replaced is unchanged or can't be had, and otherwise that source."""
    upload = _upload_file(context).read()
    if not upload or upload.origin != _origin(context):
        return _configured_source(context, fresh=fresh)
    try:
        source = _configured_source(context, fresh=fresh)
    except UserError:
        return upload.source
    if source.digest == upload.replaces:
        return upload.source
    _upload_file(context).delete()
    return source


def _configured_source(context: Context, *, fresh: bool) -> UserFile:
    address = context.settings.shop.catalog
    if FileAddress.of(address).is_own_shop:
        return read_own_shop(context, address)
    return read_user_file(context, address, fresh=fresh)


def _catalog_of(
    context: Context, source: UserFile, *, accept_shrink: bool, fresh: bool = False, is_fallback: bool = False
) -> Catalog:
    """Read the source unless it was the last one read, and keep it as the last good one. Raises UserError."""
    figures_files = read_figures_files(context, fresh=fresh)
    inputs = _digest_of_inputs(context, source, figures_files)
    kept_file = KeptFile(context.files, file_names.CATALOG_PRODUCTS, _KeptCatalog)
    previous = kept_file.read()
    if previous and previous.still_holds(inputs, context.clock.now()):
        return _with_age(context, previous.catalog, source)

    catalog = _read_products(context, source)
    origin = _origin(context)
    if previous and previous.origin == origin and not accept_shrink:
        _refuse_shrink(context, source, catalog=catalog, previous=previous.catalog)
    for figures_file in figures_files:
        catalog = join_figures_file(context, catalog, figures_file)
    if not is_fallback:
        _last_good_file(context).write(source)
    elif previous:
        origin = previous.origin  # a new source that failed must not later be held to the old one's size
    kept_file.write(_KeptCatalog(origin, inputs, catalog))
    return _with_age(context, catalog, source)


def _digest_of_inputs(context: Context, source: UserFile, figures_files: list[FiguresFile]) -> str:
    settings = context.settings
    circumstances = (__version__, _READER_REVISION, settings.shop, settings.catalog, source.name, source.updated_at)
    fingerprints = (file.fingerprint for file in figures_files)
    return digest(repr(circumstances), _own_shop_shows_net(context), source.digest, *fingerprints)


def _with_age(context: Context, catalog: Catalog, source: UserFile) -> Catalog:
    now = context.clock.now()
    age = now - (source.updated_at or now)
    is_old = age > timedelta(days=context.settings.catalog.max_age_days)
    return replace(catalog, updated_at=source.updated_at, old=is_old)


def _read_products(context: Context, source: UserFile) -> Catalog:
    if FileAddress.of(source.name).is_own_shop:
        catalog = _read_own_shop(context, source)
    else:
        catalog = _read_file(context, source)
    if not catalog.products:
        raise UserError(in_file(source.name, _with_first_problem(Problem.of("catalog.no_products"), catalog)))
    return replace(catalog, file=source.name, problems=(*_idle_vat_rules(context, catalog), *catalog.problems))


def _vat_terms(context: Context) -> VatTerms:
    settings = context.settings.catalog
    return VatTerms(
        prices_include_vat=settings.prices_include_vat,
        shop_vat=context.settings.shop.vat,
        rate_by_rule=settings.vat_by_rule,
        tax_classes=settings.tax_classes,
    )


def _idle_vat_rules(context: Context, catalog: Catalog) -> Iterator[CatalogProblem]:
    """List the rules that cover no product. A misspelt name would otherwise leave the shop's VAT, without a word."""
    for rule in context.settings.catalog.vat_rules:
        if not any(map(rule.picks, catalog.products)):
            name = ", ".join((*rule.brand, *rule.category, *rule.tag, *rule.sku))
            yield CatalogProblem(file=SETTINGS_FILE, cause=Problem.of("catalog.idle_vat_rule", name=name))


def _read_own_shop(context: Context, source: UserFile) -> Catalog:
    """Read our shop's listings. Its own entry under [sites] says whether the prices that it shows are net."""
    currency = context.settings.shop.currency
    catalog = catalog_of_listings(listings_in(source), source.name, currency)
    terms = _vat_terms(context)
    is_net = _own_shop_shows_net(context)
    products = (with_vat_terms(product, terms, price_is_net=is_net, currency=currency) for product in catalog.products)
    return replace(catalog, products=tuple(products))


def _own_shop_shows_net(context: Context) -> bool:
    return any(site.role == "own" and not site.prices_include_vat for site in context.settings.sites.values())


def _read_file(context: Context, source: UserFile) -> Catalog:
    settings = context.settings.catalog
    fields_elsewhere: tuple[str, ...] = ()
    if settings.costs or settings.sales:
        fields_elsewhere = FIGURES
    return read_catalog(
        source.content,
        source.name,
        context.settings.shop.currency,
        now=context.clock.now().astimezone(context.settings.calendar.zone),
        columns=settings.columns.mapped,
        decimal_separator=settings.decimal_separator,
        elsewhere=fields_elsewhere,
        vat=_vat_terms(context),
    )


def _refuse_shrink(context: Context, source: UserFile, *, catalog: Catalog, previous: Catalog) -> None:
    """Raise CatalogShrank if so many priced products are gone that the file was likely cut short."""
    before = _count_priced(previous)
    after = _count_priced(catalog)
    if after >= before * context.settings.catalog.min_share:
        return
    if after == 0 or before - after >= _LEAST_LOSS:
        cause = Problem.of("catalog.shrank", before=before, after=after)
        with_advice = Problem.of("catalog.accept_if_right", cause=cause)
        raise CatalogShrank(
            in_file(source.name, _with_first_problem(with_advice, catalog)),
            finding=in_file(source.name, _with_first_problem(cause, catalog)),
        )


def _count_priced(catalog: Catalog) -> int:
    return sum(1 for product in catalog.products if product.price)


def _with_first_problem(cause: Problem, catalog: Catalog) -> Problem:
    if not catalog.problems:
        return cause
    return Problem.of("catalog.with_first_problem", cause=cause, first=catalog.problems[0].problem)


def _origin(context: Context) -> str:
    return digest(context.settings.shop.catalog, context.settings.shop.currency)


def _last_good_file(context: Context) -> KeptFile[UserFile]:
    return KeptFile(context.files, file_names.last_good_catalog(context.settings.shop.currency), UserFile)


def _upload_file(context: Context) -> KeptFile[_UploadedCatalog]:
    return KeptFile(context.files, file_names.CATALOG_UPLOAD, _UploadedCatalog)

"""The merchant's catalogue for today: theirs when it is sound, and otherwise the last one that was."""

from dataclasses import dataclass, replace
from datetime import timedelta

from pricedawn import __version__
from pricedawn.catalog.figures import FIGURES
from pricedawn.catalog.own_shop import catalog_of_listings
from pricedawn.catalog.products import read_catalog
from pricedawn.jobs.catalog.cost_and_sales_files import join_second_file, read_second_file
from pricedawn.jobs.catalog.own_shop import SITE_PREFIX, listings_in, read_own_shop
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.user_files import UserFile, read_user_file
from pricedawn.language.errors import UserError
from pricedawn.model.address import digest
from pricedawn.model.product import Catalog
from pricedawn.store import file_names

_LEAST_LOSS = 4  # products: a list of three that becomes one was edited, not cut short


class CatalogShrank(UserError):
    """It can be read, but has far fewer products than the last good one."""


@dataclass(frozen=True)
class _Reading:
    """The last good catalogue, with all that went into it."""

    origin: str  # a digest of where the catalogue is and of its currency
    inputs: str
    catalog: Catalog


@dataclass(frozen=True)
class _Upload:
    source: UserFile
    origin: str
    replaces: str | None  # the digest of what the settings' source held at the time


def load_catalog(context: Context, *, fresh: bool = False, accept_shrink: bool = False) -> Catalog:
    """Raises UserError only when today's can't be used and there is no earlier one. `fresh` asks URLs again."""
    try:
        return _adopt(context, _todays_source(context, fresh), fresh=fresh, accept_shrink=accept_shrink)
    except UserError as error:
        if not (last_good := _last_good(context).read()):
            raise
        try:
            return replace(_adopt(context, last_good, accept_shrink=True, keep=False), fallback=str(error))
        except UserError:  # the settings have changed, and it doesn't fit them either
            raise error from None


def replace_catalog(context: Context, file_name: str, content: bytes, *, accept_shrink: bool = False) -> Catalog:
    """Use an upload until the source in the settings changes. Raises UserError, having changed nothing."""
    name = file_name.replace("\\", "/").rpartition("/")[2].replace(":", "_")[:200]
    return _stand_in(context, UserFile(name or "upload", content, context.clock.now()), accept_shrink)


def _stand_in(context: Context, source: UserFile, accept_shrink: bool) -> Catalog:
    try:
        replaces = _configured_source(context, fresh=False).digest
    except UserError:
        replaces = None
    catalog = _adopt(context, source, accept_shrink=accept_shrink)
    _upload(context).write(_Upload(source, _origin(context), replaces))
    return catalog


def _todays_source(context: Context, fresh: bool) -> UserFile:
    upload = _upload(context).read()
    upload = upload if upload and upload.origin == _origin(context) else None
    try:
        source = _configured_source(context, fresh)
    except UserError:
        if upload:
            return upload.source
        raise
    if upload and upload.replaces == source.digest:
        return upload.source
    if upload:
        _upload(context).delete()
    return source


def _configured_source(context: Context, fresh: bool) -> UserFile:
    address = context.settings.shop.catalog
    if address.startswith(SITE_PREFIX):
        return read_own_shop(context, address)
    return read_user_file(context, address, fresh=fresh)


def _adopt(
    context: Context, source: UserFile, *, accept_shrink: bool, fresh: bool = False, keep: bool = True
) -> Catalog:
    """Read the source unless it was the last one read, and make it the last good one if it is sound."""
    settings, now = context.settings, context.clock.now()
    addresses = dict.fromkeys(filter(None, (settings.catalog.costs, settings.catalog.sales)))
    seconds = {address: read_second_file(context, address, fresh) for address in addresses}
    parts = (part if isinstance(part, str) else part.digest for part in seconds.values())
    how = repr((__version__, settings.shop, settings.catalog, source.name, source.updated_at))
    inputs = digest(how, source.digest, *parts)
    readings = KeptFile(context.files, file_names.CATALOG_PRODUCTS, _Reading)
    last = readings.read()
    if last and last.inputs == inputs and now <= (last.catalog.valid_until or now):
        catalog = last.catalog
    else:
        catalog = _read(context, source)
        if last and last.origin == _origin(context) and not accept_shrink:
            _refuse_shrink(context, source, catalog, last.catalog)
        for address, second in seconds.items():
            catalog = join_second_file(context, catalog, address, second)
        if keep:
            _last_good(context).write(source)
        readings.write(_Reading(_origin(context) if keep or not last else last.origin, inputs, catalog))
    old = now - (source.updated_at or now) > timedelta(days=settings.catalog.max_age_days)
    return replace(catalog, updated_at=source.updated_at, old=old)


def _read(context: Context, source: UserFile) -> Catalog:
    settings, currency = context.settings.catalog, context.settings.shop.currency
    if source.name.startswith(SITE_PREFIX):
        catalog = catalog_of_listings(listings_in(source), source.name, currency)
    else:
        catalog = read_catalog(
            source.content,
            source.name,
            currency,
            now=context.clock.now().astimezone(context.settings.calendar.zone),
            columns=settings.columns.mapped,
            decimal_separator=settings.decimal_separator,
            elsewhere=FIGURES if settings.costs or settings.sales else (),
        )
    if not catalog.products:
        raise UserError(f"{source.name}: it has no usable, published product.{_first_problem(catalog)}")
    return catalog


def _refuse_shrink(context: Context, source: UserFile, catalog: Catalog, last: Catalog) -> None:
    priced, before = (sum(bool(product.price) for product in each.products) for each in (catalog, last))
    if priced < before * context.settings.catalog.min_share and (before - priced >= _LEAST_LOSS or not priced):
        raise CatalogShrank(
            f"{source.name}: the products with a price fell from {before:,} to {priced:,}. If that is right, "
            f"upload it on the web page or run `pricedawn catalog --accept`.{_first_problem(catalog)}"
        )


def _first_problem(catalog: Catalog) -> str:
    return f" The first problem is in {catalog.problems[0]}" if catalog.problems else ""


def _origin(context: Context) -> str:
    return digest(context.settings.shop.catalog, context.settings.shop.currency)


def _last_good(context: Context) -> KeptFile[UserFile]:
    return KeptFile(context.files, file_names.last_good_catalog(context.settings.shop.currency), UserFile)


def _upload(context: Context) -> KeptFile[_Upload]:
    return KeptFile(context.files, file_names.CATALOG_UPLOAD, _Upload)

"""The Python API. Import it from `pricedawn` itself. A later release may add to it, and takes nothing away."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Self

from pricedawn.catalog import products
from pricedawn.extract import page
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context, SystemClock
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.morning.report import compare_catalog
from pricedawn.jobs.user_files import read_named_file
from pricedawn.language.errors import UserError as UserError
from pricedawn.local.run import run_night
from pricedawn.local.workspace import open_workspace
from pricedawn.match.item import Item as Item
from pricedawn.match.matcher import match_items
from pricedawn.model.comparison import Comparison as Comparison
from pricedawn.model.comparison import Verdict as Verdict
from pricedawn.model.match import Match as Match
from pricedawn.model.offer import Listing as Listing
from pricedawn.model.product import Catalog as Catalog
from pricedawn.model.product import Product as Product
from pricedawn.model.reading import PageHints
from pricedawn.settings.fields import known_currency


def read_page(body: bytes, url: str, *, currency: str | None = None, content_type: str | None = None) -> list[Listing]:
    """Read the listings on a product page, the main one first. Any other page has none. Nothing is fetched.

    `currency` is for a page that names none: it decides whether 12.990 is thousands.
    """
    if isinstance(body, str):
        raise UserError("Give the page's bytes, as they were served: they say how it is encoded.")
    hints = PageHints(currency=currency and _checked_currency(currency))
    return list(page.read_page(body, url, hints, content_type).listings)


def read_catalog(path: str | Path, currency: str, *, now: datetime | None = None) -> Catalog:
    """Read a catalogue file. A bad row is listed in `problems`, and an unusable file raises `UserError`.

    `now`, in the shop's time zone, decides which sales are active. It is this machine's time unless given.
    """
    path = Path(path)
    now = now or SystemClock().now().astimezone()
    try:
        content = read_named_file(path)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    return products.read_catalog(content, path.name, _checked_currency(currency), now=now)


def match_lists(ours: Sequence[Item], theirs: Sequence[Item]) -> list[Match]:
    """Match two lists of items. A match has our item's key as `sku`, and theirs as `offer_id`."""
    for items in (ours, theirs):
        if len({item.key for item in items}) < len(items):
            raise UserError("Two items of one list have the same key. Give each its own.")
    return match_items(ours, theirs)


class WorkingFolder:
    """A folder with a pricedawn.toml, as `open_folder` gives it. Close it, or use it in a `with`."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def run_night(self) -> Path:
        """Do what `pricedawn run` does: crawl, match, write the report and mail it. Give the report's path."""
        summary = run_night(self._context)
        return Path(self._context.files.locate(summary.files[0]))

    def comparison(self) -> list[Comparison]:
        """Compare each product with the prices that are stored, in the catalogue's order. No rival is visited."""
        catalog = load_catalog(self._context)
        match_all(self._context, catalog.products, skip_rerank=True)
        return compare_catalog(self._context, catalog)

    def close(self) -> None:
        self._context.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_folder(path: str | Path) -> WorkingFolder:
    """Open a working folder. Raises `UserError` if its settings are missing or wrong."""
    return WorkingFolder(open_workspace(Path(path)))


def _checked_currency(code: str) -> str:
    try:
        return known_currency(code)
    except ValueError as error:
        raise UserError(f"{error}.") from None

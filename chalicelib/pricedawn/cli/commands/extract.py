"""`pricedawn extract`: the offers in a saved page."""

import gzip
import zlib
from pathlib import Path
from typing import Annotated

import typer

from pricedawn.cli.output import notices, print_records, print_table, warn
from pricedawn.language.errors import UserError
from pricedawn.model.reading import PageHints, PageKind

commands = typer.Typer()

_COLUMNS = ("title", "sku", "gtin", "price", "was_price", "currency", "availability", "price_source")
_NO_OFFER = {
    PageKind.CATEGORY: "This page lists products. Save the page of one of them.",
    PageKind.NOT_FOUND: "This page says that it was not found.",
    PageKind.BOT_CHECK: "This page is a check for robots.",
    PageKind.NEEDS_JAVASCRIPT: "This page shows nothing without JavaScript.",
}


@commands.command(rich_help_panel="Look inside")
def extract(
    page: Annotated[Path, typer.Argument(metavar="PAGE", help="A saved HTML page, gzipped or not.")],
    url: Annotated[str, typer.Option("--url", metavar="URL", help="The address that the page came from.")],
    currency: Annotated[
        str | None, typer.Option(metavar="CODE", help="The shop's currency, for a page that names none.")
    ] = None,
    price_selector: Annotated[
        str | None, typer.Option(metavar="CSS", help="The element that holds the price, as in a site's settings.")
    ] = None,
    trust_visible_prices: Annotated[
        bool, typer.Option("--trust-visible-prices", help="Believe the price that the page shows.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON record a line.")] = False,
) -> None:
    """Show the offers in a saved page, the main one first. It uses no network and no settings."""
    from pricedawn.extract.page import read_page
    from pricedawn.formats.html.document import MAX_BYTES
    from pricedawn.report.offer_records import offer_record
    from pricedawn.text.urls import clean_url

    address = clean_url(url)
    if not address:
        raise UserError(f'--url: "{url}" is no web address. Write one such as https://shop.example/p/kettle.')
    hints = PageHints(
        currency=_checked_currency(currency),
        price_selector=_checked_selector(price_selector),
        trust_visible_prices=trust_visible_prices,
    )
    body = _read_saved_page(page)
    if len(body) == MAX_BYTES:
        warn(f"{page}: only its first {MAX_BYTES // 1_000_000} MB were read.")
    reading = read_page(body, address, hints)
    records = [offer_record(listing) for listing in reading.listings]
    if as_json:
        print_records(records)
    elif records:
        headers = [column.replace("_", " ") for column in _COLUMNS]
        rows = []
        for record, listing in zip(records, reading.listings, strict=True):
            cells = [record.get(column) for column in _COLUMNS]
            rows.append([*cells, ", ".join(listing.doubts)])
        print_table([*headers, "doubts"], rows)
    else:
        notices.print(f"No offer. {_NO_OFFER.get(reading.kind, 'This page describes no product.')}")


def _checked_currency(code: str | None) -> str | None:
    from pricedawn.model.money import currencies

    if code is None:
        return None
    if code.upper() not in currencies():
        raise UserError(f'--currency: "{code}" is no currency code. Write one such as CLP or EUR.')
    return code.upper()


def _checked_selector(selector: str | None) -> str | None:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    if selector is None:
        return None
    try:
        LexborHTMLParser("").css(selector)
    except SelectolaxError:
        raise UserError(f'--price-selector: "{selector}" is no CSS selector. Write one such as ".price".') from None
    return selector


def _read_saved_page(path: Path) -> bytes:
    from pricedawn.formats.html.document import MAX_BYTES

    with path.open("rb") as file:
        if not file.peek(2).startswith(b"\x1f\x8b"):
            return file.read(MAX_BYTES)
        try:
            return gzip.GzipFile(fileobj=file).read(MAX_BYTES)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise UserError(f"{path}: the gzip file is damaged or cut short. Save the page again.") from None

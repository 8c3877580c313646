"""The form in which a platform's folder tells the rest of the program what it knows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from re import Pattern

from pricedawn.formats.html.described import Described
from pricedawn.formats.html.document import Document
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.entry import ProductRow
from pricedawn.formats.table.rows import FileTable
from pricedawn.model.offer import Listing
from pricedawn.model.platform import Api, Platform, Recognition, Step
from pricedawn.model.product import Product
from pricedawn.model.variants import FormVariants
from pricedawn.platforms.price_api import PriceApi, ShopAccess
from pricedawn.platforms.replies import ListPage, Reply


@dataclass(frozen=True, slots=True, kw_only=True)
class PlatformMarks:
    """What shows that a shop runs on the platform."""

    in_headers: Pattern[str] | None = None  # searched in lower-case lines of "name: value"
    in_page: Pattern[bytes] | None = None  # what its home page loads, not what it mentions
    in_robots: Pattern[str] | None = None
    shared_file_host: bytes | None = None  # a weak mark: other shops show their suppliers' pictures from there


@dataclass(frozen=True, slots=True, kw_only=True)
class ShopToList:
    """What a platform needs to know to choose the first request of a shop's list."""

    site_url: str
    recognition: Recognition
    currency: str | None  # from the site's settings, its home page or its earlier offers
    our_currency: str
    country: str | None = None  # whose prices we want
    has_key: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class BarcodeRequest:
    """A request that gives one product's barcodes more cheaply than its page does."""

    url_for: Callable[[str], str]  # from the product's address
    read: Callable[[Reply], list[Listing]]


@dataclass(frozen=True, slots=True, kw_only=True)
class KeyFormat:
    """The key that a shop's owner can give us for the platform's API."""

    example: str  # what the secret should hold
    prefixes: tuple[str, ...]  # by these we notice a key that was pasted into the settings
    authorization: Callable[[str], str | None]  # the header's value, or None if the secret is no such key


@dataclass(frozen=True, slots=True, kw_only=True)
class ListApi:
    """One of a platform's lists of products."""

    name: Api  # stored, so it never changes
    display_name: str  # completes "we would read its ..."
    page_size: int
    read: Callable[[Step, Reply], ListPage]  # raises NotAList
    key: KeyFormat | None = None  # set if the list needs one
    lacks_barcodes: bool = False  # then each product is asked for once
    barcode_request: BarcodeRequest | None = None  # without one, the product's page is read
    conditional_means_net: bool = False  # it doubts a price as conditional only when the price lacks tax
    # Set if the list has only what is for sale. It makes the requests for given variants, whatever their stock.
    steps_for_variants: Callable[[Step, Sequence[str]], list[Step]] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class PlatformExport:
    """The file of products that a merchant exports from the platform, and imports again with new prices."""

    is_export: Callable[[FileTable], bool]
    product_rows: Callable[[Cells], Iterable[ProductRow]]
    # Set if an import overwrites a product as a whole. It names the product that a variant belongs to.
    family_of: Callable[[Product], str] | None = None
    layout_headers: str = ""  # a pattern for `places_like`: what `product_rows` reads beside fields and identities
    carries_stock: bool = False  # a file of prices must have every column, so its import sets the stock back too


@dataclass(frozen=True, slots=True, kw_only=True)
class PlatformDescription:
    """All that the rest of the program may ask about one platform. Only the two names are required."""

    name: Platform  # stored, and written in the settings, so it never changes
    display_name: str
    marks: PlatformMarks | None = None  # without them, its shops count as shops of no known platform
    # Adds what its lists need from the home page's headers and body. Without it, we spare that request when we can.
    read_home: Callable[[Recognition, Mapping[str, str], bytes], Recognition] | None = None
    lists: tuple[ListApi, ...] = ()
    first_steps: Callable[[ShopToList], list[Step]] | None = None  # one for each list open to us, the best first
    guarded_as_one: bool = False  # its shops share one defence, so refusals at some slow us down at all
    country_headers: Callable[[str], dict[str, str]] | None = None  # that ask for a country's prices
    password_form: Pattern[bytes] | None = None  # marks the page of a product that is behind a password
    listed_url: Callable[[str], str] | None = None  # turns a browser's address of a product into the list's
    read_page: Callable[[Document, str | None], Described | None] | None = None  # takes the currency to assume
    read_variants: Callable[[Document, str | None], FormVariants | None] | None = None  # from the product's form
    usual_sitemaps: tuple[str, ...] = ()  # paths to try before "/sitemap.xml", where robots.txt names none
    export: PlatformExport | None = None
    price_api: Callable[[ShopAccess], PriceApi] | None = None  # connects to the merchant's own shop, to write prices

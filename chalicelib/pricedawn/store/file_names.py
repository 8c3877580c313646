"""The name of every file that we keep in a working folder or a bucket. They are part of the stored format.

`infrastructure/roles.yaml` says which function may touch which of them.
"""

from dataclasses import dataclass
from datetime import date

SQLITE_STORE = "pricedawn.db"

STATE = ".pricedawn"
HISTORY = "history"
REPORTS = "reports"
KEPT_FOLDERS = (STATE, HISTORY, REPORTS)
"""What a backup holds, beside the store, the settings and the catalogue."""

LINK_SECRET = f"{STATE}/link-secret"
LAST_GOOD_SETTINGS = f"{STATE}/last-good-settings.toml"
RUN_LOCKS = f"{STATE}/runs"
WATCH_LOCK = f"{RUN_LOCKS}/watch"
WORKLISTS = f"{STATE}/web"
RESULTS = f"{STATE}/results"
ALERTS = f"{STATE}/alerts"
NOT_COPIED = (f"{ALERTS}/", f"{RUN_LOCKS}/", f"{WORKLISTS}/", f"{RESULTS}/", LAST_GOOD_SETTINGS, LINK_SECRET)
"""These belong to one installation, and stay behind when it is copied into another."""

EXCHANGE_RATES = f"{STATE}/rates.msgpack"
CATALOG_PRODUCTS = f"{STATE}/catalog/products.msgpack"
CATALOG_UPLOAD = f"{STATE}/catalog/upload.msgpack"
CATALOG_PROPOSED = f"{STATE}/catalog/proposed.msgpack"
CATALOG_DISPLACED = f"{STATE}/catalog/displaced.msgpack"
OWN_SHOP = f"{STATE}/catalog/own-shop.msgpack"
PRICE_LISTS = f"{STATE}/price-lists"
EMBEDDING_MODEL = f"{STATE}/matching/model.npz"
MATCHING_MEMORY = f"{STATE}/market/matcher.npz"
AGREEING_TITLES = f"{STATE}/market/agreeing-titles.msgpack"
FOLDERS_OF_MATCHING_BY_SITE = (f"{STATE}/matching", f"{STATE}/suppliers")  # release 0.1's, which matching deletes
MORNINGS = f"{HISTORY}/mornings.json.gz"
MARKET_HISTORY = f"{HISTORY}/market"
MORNING_RESULT = f"{RESULTS}/morning.msgpack"
MATCHED_MARKET = f"{RESULTS}/matched.msgpack"
REPORT_COPIES = f"{WORKLISTS}/reports"
WHOLE_EMAILS = f"{STATE}/whole-emails.msgpack"
WHOLE_PAGES = f"{STATE}/whole-pages.msgpack"
MISSING_CANDIDATES = f"{STATE}/market/missing-candidates.json.gz"
MISSING_PRODUCTS = f"{STATE}/missing-products.json.gz"
TODO_LIST = f"{STATE}/todo.msgpack"

REPORT_PAGE = "report.html"
REPORT_EMAIL = "email.eml"
REPORT_WORKBOOK = "report.xlsx"
_WATCHLIST_PREFIX = "watch-"


@dataclass(frozen=True, kw_only=True)
class VersionNames:
    """The copies that we keep of a file that editors can replace."""

    upload: str
    proposed: str
    displaced: str
    last_good: str
    previous: str


def catalog_versions(currency: str) -> VersionNames:
    return VersionNames(
        upload=CATALOG_UPLOAD,
        proposed=CATALOG_PROPOSED,
        displaced=CATALOG_DISPLACED,
        last_good=last_good_catalog(currency),
        previous=previous_catalog(currency),
    )


def price_list_versions(site_key: str) -> VersionNames:
    folder = f"{PRICE_LISTS}/{site_key}"
    return VersionNames(
        upload=f"{folder}/upload.msgpack",
        proposed=f"{folder}/proposed.msgpack",
        displaced=f"{folder}/displaced.msgpack",
        last_good=f"{folder}/last-good.msgpack",
        previous=f"{folder}/previous.msgpack",
    )


def price_list_choice(site_key: str) -> str:
    """Name the note of the last file that an editor chose for a site."""
    return f"{PRICE_LISTS}/{site_key}/choice.msgpack"


def previous_catalog(currency: str) -> str:
    return f"{STATE}/catalog/previous-{currency}.msgpack"


def last_good_catalog(currency: str) -> str:
    return f"{STATE}/catalog/last-good-{currency}.msgpack"


def last_good_figures(address_digest: str) -> str:
    """Name the last good copy of a file of costs or of sales."""
    return f"{STATE}/catalog/figures-{address_digest}.msgpack"


def download(url_digest: str) -> str:
    return f"{STATE}/downloads/{url_digest}.msgpack"


def worklist(name: str) -> str:
    return f"{WORKLISTS}/{name}.msgpack"


def site_trails(site_key: str) -> str:
    return f"{HISTORY}/sites/{site_key}.json.gz"


def market_register(currency: str) -> str:
    return f"{MARKET_HISTORY}/{currency}/register.msgpack.zst"


def market_quarter(currency: str, start: date) -> str:
    """Name the file of the quarter that begins on that day."""
    return f"{MARKET_HISTORY}/{currency}/{start}.msgpack.zst"


def spare_copy(name: str) -> str:
    return f"{name}.spare"


def set_aside(name: str, day: date, digest: str) -> str:
    """Name the copy of a file that could not be used, and must not be lost."""
    return f"{name}.set-aside-{day}-{digest}"


def report_copy(day: date, folder: str | None = None) -> str:
    """Name the copy of a report's page that has a new link to its workbook."""
    return f"{REPORT_COPIES}/{day}-{folder}.html" if folder else f"{REPORT_COPIES}/{day}.html"


def alert_memories(watchlist_key: str, channel: str) -> str:
    """Name the folder of the prices that one channel of a watchlist has been told."""
    return f"{ALERTS}/{watchlist_key}-{channel}"


def alert_email(day: date, watchlist_key: str, alert_id: str) -> str:
    """Name the file of an alert's email, which is written only when no mail server is set."""
    return report_file(day, f"alerts/{watchlist_key}-{alert_id}.eml")


def report_file(day: date, name: str, folder: str | None = None) -> str:
    """Name a file of the day's report, or of the one in a watchlist's folder."""
    if folder:
        return f"{REPORTS}/{day}/{_WATCHLIST_PREFIX}{folder}/{name}"
    return f"{REPORTS}/{day}/{name}"


def split_report_name(name_in_day: str) -> tuple[str | None, str]:
    """Give the `folder` and the `name` that `report_file` takes, from a file's path within its day."""
    folder, slash, name = name_in_day.partition("/")
    if slash and folder.startswith(_WATCHLIST_PREFIX):
        return folder.removeprefix(_WATCHLIST_PREFIX), name
    return None, name_in_day

"""The table of routes: which function answers a path, and whose link opens it.

To add a page, write its function in `pages/` and give it a line here.
"""

from dataclasses import dataclass

from werkzeug.exceptions import NotFound
from werkzeug.routing import Map, Rule

from pricedawn.jobs.crawl.bot_keys import DIRECTORY_PATH
from pricedawn.model.access import BUYERS, Role

API_PATH = "/api/v1"  # keys open it, and not links. `api/endpoints.py` lists what is under it

ANYONE = None
READERS = (Role.READER, Role.EDITOR)
EDITORS = (Role.EDITOR,)
READERS_AND_WATCHLISTS = (*READERS, Role.WATCHLIST)  # such a page must keep to `call.watchlist`
BUYERS_AND_READERS = (*BUYERS, Role.READER)


@dataclass(frozen=True)
class Route:
    """A path in Werkzeug's syntax. A variable in it, such as `<sku>`, is passed to the function by name.

    `get` and `post` name functions under `pricedawn.web`. They are imported on first use, so that the bot's page and
    bad links stay cheap.
    """

    path: str
    roles: tuple[Role, ...] | None  # None: it needs no link
    get: str
    post: str | None = None
    takes_files: bool = False
    has_long_form: bool = False  # with fields for each row of a list
    only_editors_post: bool = False  # on a page that readers may look at
    only_buyers_post: bool = False

    def roles_for(self, method: str) -> tuple[Role, ...]:
        if method == "POST" and self.only_editors_post:
            return EDITORS
        if method == "POST" and self.only_buyers_post:
            return BUYERS
        return self.roles or ()

    @property
    def methods(self) -> tuple[str, ...]:
        if self.post:
            return ("GET", "HEAD", "POST")
        return ("GET", "HEAD")


ROUTES = (
    Route("/bot", ANYONE, get="pages.bot:show"),
    Route(DIRECTORY_PATH, ANYONE, get="pages.bot:show_keys"),
    Route("/reports", READERS_AND_WATCHLISTS, get="pages.reports:show"),
    Route("/report", READERS_AND_WATCHLISTS, get="pages.reports:show_report"),
    Route("/file", READERS_AND_WATCHLISTS, get="pages.reports:download"),
    Route("/period", READERS_AND_WATCHLISTS, get="pages.period:show"),
    Route("/period-file", READERS, get="pages.period_files:download"),
    Route("/workbook", (Role.WORKBOOK,), get="pages.reports:download_workbook"),
    Route("/pair", (Role.PAIR,), get="pages.pair:show", post="pages.pair:act"),
    Route("/access", READERS, get="pages.access:show", post="pages.access:act"),
    Route("/todo", READERS, get="pages.todo:show", post="pages.todo:act", has_long_form=True, only_editors_post=True),
    Route("/buying", BUYERS_AND_READERS, get="pages.buying:show", post="pages.buying:act", only_buyers_post=True),
    Route(
        "/supplier-pairs",
        BUYERS_AND_READERS,
        get="pages.supplier_pairs:show",
        post="pages.supplier_pairs:act",
        only_buyers_post=True,
    ),
    Route("/suppliers", BUYERS_AND_READERS, get="pages.suppliers:show"),
    Route("/renegotiate", BUYERS_AND_READERS, get="pages.renegotiate:show"),
    Route("/price-request", BUYERS_AND_READERS, get="pages.renegotiate:download"),
    Route(
        "/draft-order",
        BUYERS_AND_READERS,
        get="pages.draft_order:show",
        post="pages.draft_order:act",
        has_long_form=True,
        only_buyers_post=True,
    ),
    Route("/ledger", EDITORS, get="pages.ledger:show", post="pages.ledger:act"),
    Route("/price-files", EDITORS, get="pages.price_files:show"),
    Route("/review", EDITORS, get="pages.review:show", post="pages.review:act"),
    Route("/decisions", EDITORS, get="pages.review:show_decisions", post="pages.review:act"),
    Route("/doubts", EDITORS, get="pages.doubts:show", post="pages.doubts:act"),
    Route("/urls", EDITORS, get="pages.urls:show", post="pages.urls:act", takes_files=True),
    Route("/ignored", EDITORS, get="pages.ignored:show", post="pages.ignored:act"),
    Route("/equivalents", EDITORS, get="pages.equivalents:show", post="pages.equivalents:act"),
    Route("/watchlists", EDITORS, get="pages.watchlists:show", post="pages.watchlists:act"),
    Route("/watchlist", EDITORS, get="pages.watchlists:show_form", post="pages.watchlists:save"),
    Route("/catalog", EDITORS, get="pages.catalog:show", post="pages.catalog:act", takes_files=True),
    Route("/price-lists", EDITORS, get="pages.price_lists:show", post="pages.price_lists:act", takes_files=True),
)

# The rules name no methods, so that a request with a bad link is refused for its link whatever its method.
_MAP = Map([Rule(route.path, endpoint=route) for route in ROUTES], merge_slashes=False)


def is_api_path(path: str) -> bool:
    return path == API_PATH or path.startswith(f"{API_PATH}/")


def find_route(path: str) -> tuple[Route, dict[str, object]] | None:
    """Give the path's route and the values of its variables, or None if there is no such page."""
    try:
        route, variables = _MAP.bind("").match(path)
    except NotFound:
        return None
    return route, dict(variables)

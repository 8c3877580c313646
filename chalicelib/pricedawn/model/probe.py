"""What a look at a shop says of the nights to come. These are the fields of `probe --json`."""

from dataclasses import dataclass, field

from pricedawn.language.problem import StoredProblem
from pricedawn.model.coverage import CoverageState
from pricedawn.model.platform import Platform

OK = "ok"
NO_OFFERS = "no_offers"
BUSY = "busy"
FROM_SITEMAP = "sitemap"
FROM_CATEGORIES = "categories"

SampledOffer = dict[str, str | list[str] | None]


@dataclass(kw_only=True)
class Probe:
    url: str
    outcome: str = OK  # or NO_OFFERS, BUSY, "needs_javascript", or a site's state such as "blocked"
    detail: StoredProblem | None = None  # what lies behind the outcome
    robots_allows: bool | None = None
    platform: Platform | None = None
    source: str | None = None  # FROM_SITEMAP, FROM_CATEGORIES, or the name of the list that a night would read
    list_problem: StoredProblem | None = None  # why a list is closed to us
    pages: int | None = None  # products, where there is a list
    pages_exact: bool = True  # False for "at least"
    pages_tried: int = 0
    offers_seen: int = 0
    samples: list[SampledOffer] = field(default_factory=list)
    barcode_share: float | None = None  # of the sampled offers
    rates_needed: list[str] = field(default_factory=list)  # its currencies for which we have no exchange rate
    delay: float | None = None  # seconds between requests
    full_pass_requests: int | None = None  # to read every product once, with its barcodes
    full_pass_nights: int | None = None
    list_requests: int | None = None  # each night, for every price
    requests: int = 0  # that the probe made
    site_name: str | None = None  # `site` in the JSON: the site's name, if the settings have it already
    settings_line: str | None = None  # to paste under [sites], if they don't
    priced_pages: int = 0  # of those that we tried, or of the products that we saw in its list
    unidentified_pages: int = 0  # with a price that is dropped, for want of anything to know its offer by
    coverage: str = CoverageState.UNREAD.value  # what a night like this sample would be called
    list_agrees: bool | None = None  # with its own pages; None if there is no list, or no page could tell
    pages_compared: int = 0  # with the list
    cards_a_page: int = 0  # the most with one plain price, on the category pages that we tried
    cards_agree: bool | None = None  # with their own pages; None if no page could tell
    nightly_requests: int | None = None  # if every product is compared, before the pages of prices that moved
    unseen_variants: int = 0  # that the tried pages offer, and whose prices they don't give
    variant_requests: int = 0  # of those, how many robots.txt lets us ask for, at a request each

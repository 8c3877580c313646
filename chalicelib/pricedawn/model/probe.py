"""What a look at a shop says of the nights to come. Every value is plain JSON."""

from dataclasses import dataclass, field


@dataclass(kw_only=True)
class Probe:
    url: str
    outcome: str = "ok"  # or "needs_javascript", "no_offers", "busy", or a site's state such as "blocked"
    detail: str | None = None
    robots_allows: bool | None = None
    platform: str | None = None
    source: str | None = None  # "sitemap", or the API that a night would read
    list_problem: str | None = None
    pages: int | None = None  # products, where there is a list
    pages_exact: bool = True  # False for "at least"
    pages_tried: int = 0
    offers_seen: int = 0
    samples: list[dict[str, str | list[str] | None]] = field(default_factory=list)
    barcode_share: float | None = None
    rates_needed: list[str] = field(default_factory=list)  # its currencies that [rates] lacks
    delay: float | None = None  # seconds between requests
    full_pass_requests: int | None = None
    full_pass_nights: int | None = None
    list_requests: int | None = None  # each night, for every price
    requests: int = 0  # that the probe made
    site: str | None = None  # its name, if the settings have it already
    settings_line: str | None = None

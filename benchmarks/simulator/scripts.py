"""What kind of shop each simulated rival is, and what befalls it on which night."""

from dataclasses import dataclass

CYCLE = 120  # nights; a longer run goes through each script again


@dataclass(frozen=True)
class Event:
    name: str
    begins: float  # as a share of the cycle, so that a short run has every event too
    nights: int = 1


@dataclass(frozen=True, kw_only=True)
class Script:
    lastmod: str = "honest"  # or "always_today", "frozen" or "absent"
    platform: str | None = None
    habits: tuple[str, ...] = ()  # events that never end
    events: tuple[Event, ...] = ()

    def events_on(self, night: int, nights: int) -> frozenset[str]:
        cycle = min(nights, CYCLE)
        going_on = (event for event in self.events if 0 <= night % cycle - round(event.begins * cycle) < event.nights)
        return frozenset((*self.habits, *(event.name for event in going_on)))


SCRIPTS = (
    Script(events=(Event("sale", 0.25, 3), Event("move_with_redirects", 0.5), Event("pages_fail", 0.8, 2))),
    Script(
        lastmod="always_today",
        events=(Event("down", 0.2, 4), Event("new_theme", 0.55), Event("wrong_prices", 0.75, 2)),
    ),
    Script(lastmod="frozen", events=(Event("rate_limit", 0.15, 5), Event("move", 0.6), Event("no_barcodes", 0.8, 2))),
    Script(
        lastmod="absent",
        events=(Event("javascript", 0.1, 10), Event("stricter_robots", 0.65, 6), Event("new_theme", 0.9)),
    ),
    Script(events=(Event("firewall", 0, 2), Event("successors", 0.4), Event("country_page", 0.6, 5))),
    Script(lastmod="absent", habits=("frozen_etag",), events=(Event("absurd_retry_after", 0.55),)),
    Script(habits=("session_ids",), events=(Event("maintenance", 0), Event("blocked", 0.25, 12))),
    Script(habits=("countries", "closed_section"), events=(Event("sale", 0.7, 2),)),
    Script(
        platform="shopify",
        events=(Event("sale", 0.15, 3), Event("sale", 0.5, 9), Event("list_hides_discounts", 0.5, 9)),
    ),
    Script(platform="woocommerce", events=(Event("list_without_vat", 0.2, 4), Event("empty_list", 0.7, 3))),
    Script(habits=("no_barcodes", "own_titles"), events=(Event("sale", 0.3, 3), Event("maintenance", 0.6, 3))),
    Script(habits=("forbids_bots",)),
    Script(lastmod="absent", habits=("cards",), events=(Event("frozen_cards", 0.2, 50), Event("sale", 0.8, 3))),
    Script(
        habits=("cards", "no_sitemap"),
        events=(Event("sale", 0.2, 3), Event("javascript", 0.45, 3), Event("move", 0.75)),
    ),
)

CLOCK_AHEAD = Event("clock_ahead", 0.45)
"""Before this night, one extra run is made with the clock set a year ahead."""

HIDE_PRICES = frozenset(
    {"down", "pages_fail", "javascript", "firewall", "country_page", "maintenance", "blocked", "absurd_retry_after"}
)
"""While one of these lasts, nobody could read the shop."""

TROUBLES = HIDE_PRICES | {
    "wrong_prices",
    "rate_limit",
    "stricter_robots",
    "list_hides_discounts",
    "list_without_vat",
    "empty_list",
}
"""The events from which a shop recovers, and after which we must soon be reading it again."""

LIST_LIES = frozenset({"list_hides_discounts", "list_without_vat"})
"""A platform's list gives other prices than its pages."""

SILENT_LIES = {"frozen_etag": 8, "frozen_cards": 30}
"""A page or its card says that nothing changed. Where one price moves alone, only a full read of that page can show
the lie. Each has the number of nights within which that must happen."""

GRACE_NIGHTS = 8
"""For a site to be read again after it recovers."""

CAUSES = {
    "down": ("HTTP 503",),
    "pages_fail": ("HTTP 500",),
    "firewall": ("HTTP 406",),
    "blocked": ("HTTP 403",),
    "javascript": ("JavaScript", "offers vanished"),
    "maintenance": ("maintenance", "offers vanished"),
    "country_page": ("country", "offers vanished"),
    "absurd_retry_after": ("slow down",),
    "rate_limit": ("slow down",),
    "stricter_robots": ("robots.txt",),
    "wrong_prices": ("prices jumped",),
    "no_barcodes": ("barcodes vanished",),
    "list_hides_discounts": ("the list says",),
    "list_without_vat": ("the list says",),
    "empty_list": ("product list",),
}
"""A notice names the cause of an event if it has one of these phrases."""

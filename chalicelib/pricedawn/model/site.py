"""The control rows of sites."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime
from enum import StrEnum

from pricedawn.language.problem import StoredProblem
from pricedawn.model.cards import CardCount, CardTrust
from pricedawn.model.coverage import Coverage, PriceCount
from pricedawn.model.health import Alarm, HealthCount, Hold
from pricedawn.model.page import PlannedPage
from pricedawn.model.platform import ListCursor, ListTrust, Platform, Recognition
from pricedawn.model.status import SiteState


class Phase(StrEnum):
    """The parts of a site's night, in order."""

    START = "start"
    LIST = "list"  # reading its platform's list of products
    SITEMAPS = "sitemaps"
    PAGES = "pages"
    BARCODES = "barcodes"
    OVER = "over"


@dataclass(frozen=True, slots=True, kw_only=True)
class Night:
    """How far a site's crawl has come. Any worker can take it up from here."""

    day: date
    settings_digest: str  # a change to the site's settings starts the night again
    phase: Phase = Phase.START
    stop: SiteState | None = None  # why it ended early
    detail: StoredProblem | None = None  # what lies behind `stop`
    ended_at: datetime | None = None
    resume_at: datetime | None = None  # while it waits for a host
    failed_sitemaps: tuple[StoredProblem, ...] = ()
    list_cursor: ListCursor | None = None
    list_problem: StoredProblem | None = None  # why a platform's list was closed to us, or broke off
    listed: int = 0  # pages, as are the next six
    forbidden: int = 0  # due, but closed to us by robots.txt
    due: int = 0
    planned: int = 0  # the length of the plan, which a second attempt makes anew
    cursor: int = 0  # how many of its pages are behind us
    read: int = 0
    failures: dict[str, int] = field(default_factory=dict)  # by cause
    offers: int = 0
    requests: int = 0
    refusals: int = 0  # answers that say "too fast"
    denials_in_a_row: int = 0  # 401s and 403s
    refusals_in_a_row: int = 0
    signs: dict[Alarm, HealthCount] = field(default_factory=dict)  # what tells whether the site broke
    deferred_shapes: tuple[str, ...] = ()  # of addresses that turned out tonight to hold no products
    parsing: str | None = None  # the page that a worker was parsing, when one had died before it
    deaths: int = 0  # of workers, at that page
    prices: PriceCount = field(default_factory=PriceCount)
    no_price_because: StoredProblem | None = None  # why its answers gave no price, where they gave none
    unasked_offers: int = 0  # expected, but their pages are postponed or the night stopped short of them
    had_offers: bool = True  # whether any of its pages had, when the night was planned
    control_pages: tuple[PlannedPage, ...] = ()  # they tell a site that fails from pages that do
    validators_checked: bool = False  # a page that could have answered 304 was read in full
    version_note: StoredProblem | None = None  # which of its versions for countries we read
    cards: CardCount = field(default_factory=CardCount)

    def begun_again(self, settings_digest: str) -> "Night":
        """Give the night for a second attempt on the same day. What was read stays read, and stays counted."""
        return replace(
            self,
            settings_digest=settings_digest,
            phase=Phase.START,
            stop=None,
            detail=None,
            ended_at=None,
            resume_at=None,
            failed_sitemaps=(),
            list_cursor=None,
            list_problem=None,
            planned=0,
            cursor=0,
            control_pages=(),
            cards=replace(self.cards, failures_in_a_row=0),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteRecord:
    """What we keep of a site from night to night."""

    key: str  # given once; all of the site's items are stored under it
    name: str
    url: str
    price_list: str | None = None  # a digest of the address of its price list
    rivals_in_list: tuple[str, ...] = ()  # all that its list has named. Each is a site of its own.
    list_owner: str | None = None  # for such a rival, the key of the site whose list names it
    paused: bool = False
    night: Night | None = None
    last_read_at: datetime | None = None
    listed_on: date | None = None  # the last complete pass over its sitemaps
    lastmod_floor: datetime | None = None  # a lastmod up to this one moved with the whole site, and says nothing
    currencies: dict[str, float] = field(default_factory=dict)  # offers seen in each, fading night by night
    recognition: Recognition | None = None
    recognised_for: str | None = None  # a digest of the settings that bear on it
    look_on: date | None = None  # when to look at its platform again
    list_read_on: date | None = None  # the last time that its platform's list was read to the end
    list_closed_until: date | None = None
    merged_on: date | None = None  # the last search for duplicates; None once there may be new ones
    earlier_hold: Hold | None = None  # these two are as they stood when `night` began
    earlier_refused_nights: int = 0
    daytime_hold: Hold | None = None  # from daytime reads since `night`; the next night takes it over
    list_trust: ListTrust = field(default_factory=ListTrust)
    earlier_coverage: Coverage | None = None  # as it stood when `night` began
    set_aside: bool = False  # by a person; such a site is paused too
    closed_sections: dict[str, date] = field(default_factory=dict)  # when each last failed while the rest answered
    validators_lied_on: date | None = None  # a price changed, and its page's validators did not
    rereads_asked: int = 0  # raised above `rereads` when a person asks us to read it afresh
    rereads: int = 0  # how many rereads we have begun
    unseen_variants: int = 0  # that its products' forms offer, and that we have seen no price for
    card_trust: CardTrust = field(default_factory=CardTrust)

    @property
    def platform(self) -> Platform | None:
        return self.recognition.platform if self.recognition else None

    @property
    def currency(self) -> str | None:
        """The currency that the site usually uses."""
        return max(self.currencies, key=self.currencies.__getitem__, default=None)


@dataclass(frozen=True, slots=True)
class Switch:
    """A named setting that running workers obey."""

    name: str
    on: bool


PAUSE_ALL = "pause"

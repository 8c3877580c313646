"""What we know of a site, counted in prices obtained and never in requests answered."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from pricedawn.language.problem import StoredProblem


class CoverageState(StrEnum):
    READ = "read"  # the offers that we expected got a fresh price, give or take a few
    PARTLY_READ = "partly_read"
    BLIND = "blind"  # it answers, but gives no price
    UNREAD = "unread"  # it did not answer, turned us away or was not visited
    NEVER_OPEN = "never_open"  # it has always refused us, so that is no news
    SET_ASIDE = "set_aside"  # by a person


@dataclass(frozen=True, slots=True, kw_only=True)
class Coverage:
    """Which of a site's prices we have on one morning, and why we lack the rest."""

    state: CoverageState
    expected_offers: int = 0  # those that should have got a price on its latest night
    priced_offers: int = 0  # of those, the ones that did
    priced_pages: int = 0  # pages that gave a price
    unidentified_pages: int = 0  # pages with a price that was dropped, for want of anything to know its offer by
    last_priced_on: date | None = None
    since: date | None = None  # the first night of its present trouble
    cause: StoredProblem | None = None  # of that trouble

    @property
    def is_trouble(self) -> bool:
        """Whether the reader must be told this morning."""
        return self.state in (CoverageState.PARTLY_READ, CoverageState.BLIND, CoverageState.UNREAD)


@dataclass(frozen=True, slots=True, kw_only=True)
class PriceCount:
    """What a night has obtained so far, from pages or a platform's list.

    A sold-out offer counts as priced: we know where it stands. One that is surely gone is not expected.
    """

    expected_offers: int = 0  # known offers that were asked for, and new ones that came
    priced_offers: int = 0
    priced_pages: int = 0  # in a list, each product is a page
    unidentified_pages: int = 0

    def __add__(self, other: "PriceCount") -> "PriceCount":
        return PriceCount(
            expected_offers=self.expected_offers + other.expected_offers,
            priced_offers=self.priced_offers + other.priced_offers,
            priced_pages=self.priced_pages + other.priced_pages,
            unidentified_pages=self.unidentified_pages + other.unidentified_pages,
        )

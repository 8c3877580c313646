"""What a market's history says of each shop's habits."""

from dataclasses import dataclass

US = "us"
"""Stands for our own shop among the sites' keys, which are digests."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SaleLength:
    """How long one kind of a rival's sales last. A figure in days is None where the counts don't support it."""

    begun: int = 0
    ended: int = 0  # the others are still on, or we lost sight of them
    quarter_over: int | None = None  # the days after which a quarter of them have ended
    half_over: int | None = None
    three_quarters_over: int | None = None

    @property
    def usual_days(self) -> int | None:
        """The length to expect. Sales that vary widely have none."""
        if self.quarter_over and self.three_quarters_over and self.three_quarters_over <= 2 * self.quarter_over + 1:
            return self.half_over
        return None


@dataclass(frozen=True, slots=True, kw_only=True)
class RunningSale:
    """A rival's sale that is on today, beside what is usual for that rival."""

    day: int  # 1 on the day that we first saw it
    usual_days: int
    announced: bool  # with a "was" price; otherwise it is only a deep cut


@dataclass(frozen=True, slots=True, kw_only=True)
class Following:
    """One shop moves its prices after another does. Each is a site's key, or US."""

    follower: str
    leader: str
    leads: int  # the leader's moves that could have been answered
    answers: int
    by_chance: float  # the answers to expect from what the follower did with all its products on those days
    usual_days: int  # from a lead to its answer: the median


@dataclass(frozen=True, slots=True, kw_only=True)
class RivalHabits:
    site: str  # its key
    products: int
    cuts: int
    rises: int
    days_between_moves: int | None  # of one offer; None with too few moves
    sales: SaleLength  # with a "was" price
    deep_cuts: SaleLength  # without one
    follows: tuple[Following, ...]
    read_nightly: bool  # otherwise its moves can't be dated, and nothing is said of sales or following


@dataclass(frozen=True, slots=True, kw_only=True)
class MarketHabits:
    rivals: tuple[RivalHabits, ...]  # the one that moves most comes first
    we_follow: tuple[Following, ...]
    one_in: int = 1  # above 1, the counts are of a sample: one product in so many

"""The part of the market's history that someone asks about: a period, some products, and perhaps one rival."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from pricedawn.jobs.history.market_history import MarketHistory
from pricedawn.model.market_history import ProductHistory
from pricedawn.model.period import Period
from pricedawn.settings.product_filter import ProductFilter


@dataclass(frozen=True, kw_only=True)
class Selection:
    history: MarketHistory
    period: Period
    only: ProductFilter = field(default_factory=ProductFilter)
    rival: str | None = None  # a site's key

    @property
    def is_whole_market(self) -> bool:
        """Whether the totals that the mornings kept for the whole shop are this selection's."""
        return not self.only.names_products and not self.rival

    def products(
        self,
        *,
        since: date | None = None,
        every_rival: bool = False,
        with_offers: bool = True,
        with_verdicts: bool = False,
        with_units_sold: bool = False,
    ) -> Iterator[ProductHistory]:
        """Yield the chosen products one at a time, with the chosen rival's offers unless `every_rival` is set.

        `since` is for a question that looks back beyond the period's first day.
        """
        sites = (self.rival,) if self.rival and not every_rival else None
        return self.history.products(
            since or self.period.first,
            self.period.last,
            only=self.only,
            sites=sites if with_offers else (),
            with_verdicts=with_verdicts,
            with_units_sold=with_units_sold,
        )

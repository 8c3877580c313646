"""The whole of pricedawn.toml."""

from decimal import Decimal
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from pricedawn.model.address import Scope
from pricedawn.model.clock import Calendar
from pricedawn.model.other_prices import Shipping
from pricedawn.settings.apply import ApplySettings
from pricedawn.settings.bot import BotSettings
from pricedawn.settings.catalog import CatalogSettings
from pricedawn.settings.crawl import CrawlSettings
from pricedawn.settings.demand import DemandSettings
from pricedawn.settings.fields import Currency, Section
from pricedawn.settings.matching import MatchingSettings
from pricedawn.settings.pricing import PricingSettings
from pricedawn.settings.rates_service import RatesServiceSettings
from pricedawn.settings.report import ReportSettings
from pricedawn.settings.shop import ShopSettings
from pricedawn.settings.site import SiteSettings
from pricedawn.settings.supply import OpportunitySettings
from pricedawn.settings.watch import WatchlistName, WatchSettings
from pricedawn.settings.web import WebSettings
from pricedawn.text.names import name_key

SiteName = Annotated[str, Field(min_length=1, max_length=60)]


class Settings(Section):
    shop: ShopSettings
    bot: BotSettings
    sites: dict[SiteName, SiteSettings]
    crawl: CrawlSettings = CrawlSettings()
    catalog: CatalogSettings = CatalogSettings()
    matching: MatchingSettings = MatchingSettings()
    pricing: PricingSettings = PricingSettings()
    rates: dict[Currency, Annotated[Decimal, Field(gt=0)]] = Field(default_factory=dict)
    rates_service: RatesServiceSettings = RatesServiceSettings()
    demand: DemandSettings = DemandSettings()
    opportunities: OpportunitySettings = OpportunitySettings()
    report: ReportSettings = ReportSettings()
    web: WebSettings = WebSettings()
    watch: dict[WatchlistName, WatchSettings] = Field(default_factory=dict)
    apply: ApplySettings | None = None

    @property
    def calendar(self) -> Calendar:
        return Calendar(ZoneInfo(self.shop.timezone), self.crawl.start)

    @property
    def compared_shipping(self) -> Shipping | None:
        """Our own shipping, if verdicts and advice compare one unit delivered."""
        return self.shop.shipping_terms if self.pricing.with_shipping else None

    @property
    def sources(self) -> list[str]:
        """The catalogue, its second files and the price lists, as they are named."""
        price_lists = (site.price_list for site in self.sites.values())
        return list(filter(None, (self.shop.catalog, self.catalog.costs, self.catalog.sales, *price_lists)))

    @model_validator(mode="after")
    def _gentle_delays(self) -> Self:
        delays = {f"sites.{name}": site.delay for name, site in self.sites.items()}
        for place, delay in {"crawl": self.crawl.delay, **delays}.items():
            if delay is not None and delay < 1 and not self.crawl.allow_private_addresses:
                raise ValueError(f"{place}.delay: under 1 second is only for private addresses. Use 1 or more")
        return self

    @model_validator(mode="after")
    def _each_site_once(self) -> Self:
        names: dict[Scope, str] = {}
        for name, site in self.sites.items():
            if not site.url:
                continue
            first = names.setdefault(Scope.of(site.url), name)
            if first != name:
                raise ValueError(f"sites.{name}: the same shop as sites.{first}. Remove one of them")
        return self

    @model_validator(mode="after")
    def _gentle_checks(self) -> Self:
        for name, watchlist in self.watch.items():
            if watchlist.every_hours and watchlist.every_hours < 1 and not self.crawl.allow_private_addresses:
                raise ValueError(f"watch.{name}.every_hours: under 1 is only for private addresses. Use 1 or more")
        return self

    @model_validator(mode="after")
    def _each_watchlist_once(self) -> Self:
        names: dict[str, str] = {}
        for name in self.watch:
            first = names.setdefault(name_key(name), name)
            if first != name:
                raise ValueError(f"watch.{name}: too like the name of watch.{first}. Rename one of them")
        return self

    @model_validator(mode="after")
    def _lists_state_their_vat(self) -> Self:
        """Refuse a price list that doesn't say whether it has VAT. Lists come both ways, and a guess bends margins."""
        for name, site in self.sites.items():
            is_suppliers_list = site.price_list and site.role == "supplier"
            if is_suppliers_list and self.shop.vat and "prices_include_vat" not in site.model_fields_set:
                raise ValueError(f"sites.{name}: add prices_include_vat = false if the list's prices are net, or true")
        return self

    @model_validator(mode="after")
    def _our_shipping_is_known(self) -> Self:
        if self.pricing.with_shipping and self.shop.shipping is None:
            raise ValueError("pricing.with_shipping needs our own: add shipping under [shop], or shipping = 0 if free")
        return self

    @model_validator(mode="after")
    def _net_catalog_has_a_vat(self) -> Self:
        if not self.catalog.prices_include_vat and "vat" not in self.shop.model_fields_set:
            raise ValueError("shop.vat: missing, and the catalogue's prices are net. Add it, such as 0.21")
        return self

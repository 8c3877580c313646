"""Try other pricing rules on today's prices. No setting, report or price changes."""

from dataclasses import dataclass, replace

from pricedawn.compare.margin_effect import margin_effect
from pricedawn.compare.morning_summary import needs_attention, price_actions
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.idle_rules import idle_rule_notices
from pricedawn.jobs.morning.mailing import shop_wording
from pricedawn.jobs.morning.report import compare_catalog
from pricedawn.jobs.sites import load_sites
from pricedawn.model.comparison import Comparison
from pricedawn.model.morning import MarginEffect, PriceActions
from pricedawn.model.product import Catalog
from pricedawn.settings.pricing import PricingSettings


@dataclass(frozen=True, kw_only=True)
class RulesOutcome:
    """What one set of rules advises today."""

    comparisons: list[Comparison]  # in the catalogue's order
    actions: PriceActions
    margin: MarginEffect | None


@dataclass(frozen=True, kw_only=True)
class Trial:
    current: RulesOutcome
    tried: RulesOutcome
    notices: list[str]  # about the tried rules that do nothing
    dropped_keys: list[str]  # of the current [pricing], which the tried one leaves out

    @property
    def differences(self) -> list[tuple[Comparison, Comparison]]:
        """The products whose suggested price differs, under the current rules and under the tried ones."""
        pairs = zip(self.current.comparisons, self.tried.comparisons, strict=True)
        return [(current, tried) for current, tried in pairs if current.suggested_price != tried.suggested_price]


def try_rules(context: Context, pricing: PricingSettings) -> Trial:
    """Advise twice from the stored offers and matches: by the settings' rules, and by these."""
    catalog = load_catalog(context)
    settings = context.settings.model_copy(update={"pricing": pricing})
    rival_names = [site.name for site in load_sites(context) if site.rival_in_list]
    return Trial(
        current=_outcome(context, catalog),
        tried=_outcome(replace(context, settings=settings), catalog),
        notices=list(idle_rule_notices(settings, catalog, shop_wording(settings), rival_names)),
        dropped_keys=sorted(context.settings.pricing.model_fields_set - pricing.model_fields_set),
    )


def _outcome(context: Context, catalog: Catalog) -> RulesOutcome:
    comparisons = compare_catalog(context, catalog)
    return RulesOutcome(
        comparisons=comparisons,
        actions=price_actions([comparison for comparison in comparisons if needs_attention(comparison)]),
        margin=margin_effect(comparisons, context.settings.shop.vat),
    )

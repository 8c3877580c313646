"""Pricing rules that do nothing. A misspelt name would otherwise switch a rule off without a word."""

from collections.abc import Iterable, Iterator

from pricedawn.model.product import Catalog
from pricedawn.report.wording import Wording
from pricedawn.settings.pricing import can_be_charged
from pricedawn.settings.root import Settings
from pricedawn.text.names import name_key


def idle_rule_notices(
    settings: Settings, catalog: Catalog, words: Wording, rival_names: Iterable[str] = ()
) -> Iterator[str]:
    """Give a notice for an unknown rival, an ending or a ceiling that can't be used, and a rule that covers no product.

    `rival_names` adds the rivals that the settings don't name, since they come from a price list.
    """
    pricing = settings.pricing
    currency = settings.shop.currency
    all_rules = (pricing, *pricing.rules)

    rivals = {name_key(name) for name, site in settings.sites.items() if site.role == "competitor"}
    rivals |= set(map(name_key, rival_names))
    named_rivals = dict.fromkeys(name for rule in all_rules for name in rule.against)
    for name in named_rivals:
        if name_key(name) not in rivals:
            yield words("notice.unknown_site", name=name)

    endings = dict.fromkeys(ending for rule in all_rules for ending in rule.endings)
    for ending in endings:
        if not can_be_charged(ending, currency):
            yield words("notice.odd_ending", ending=ending, currency=currency)

    if any(rule.ceiling == "rrp" for rule in all_rules) and not any(product.rrp for product in catalog.products):
        yield words("notice.no_rrp")

    for rule in pricing.rules:
        # A rule by stock may well have no product today.
        if catalog.products and not rule.is_by_stock and not any(map(rule.picks, catalog.products)):
            yield words("notice.unused_rule", name=rule.label)

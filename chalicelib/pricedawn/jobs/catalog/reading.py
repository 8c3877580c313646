"""Products out of a catalogue's source, read as the settings say."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from pricedawn.catalog.figures import FIGURES
from pricedawn.catalog.own_shop import catalog_of_listings
from pricedawn.catalog.products import read_catalog
from pricedawn.catalog.vat import VatTerms, with_vat_terms
from pricedawn.jobs.catalog.cost_and_sales_files import FiguresFile, join_figures_file
from pricedawn.jobs.catalog.own_shop import listings_in
from pricedawn.jobs.context import Context
from pricedawn.jobs.user_files import UserFile
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem
from pricedawn.model.file_address import FileAddress
from pricedawn.model.product import Catalog, CatalogProblem
from pricedawn.settings.parse import SETTINGS_FILE


def read_source(context: Context, source: UserFile, figures_files: list[FiguresFile]) -> Catalog:
    """Read the products, with their costs and sales. Raises UserError if there are none."""
    catalog = _read_products(context, source)
    for figures_file in figures_files:
        catalog = join_figures_file(context, catalog, figures_file)
    return catalog


def with_main_problem(cause: Problem, catalog: Catalog) -> Problem:
    problem = main_problem(catalog)
    if not problem:
        return cause
    return Problem.of("catalog.with_first_problem", cause=cause, first=problem)


def main_problem(catalog: Catalog) -> Problem | None:
    """Give the likeliest reason why products or their figures are missing: the first problem of the worst column."""
    problems = [problem for problem in catalog.problems if problem.file == catalog.file]
    if not problems:
        return None
    worst_column = Counter(problem.column for problem in problems).most_common(1)[0][0]
    return next(problem.problem for problem in problems if problem.column == worst_column)


def _read_products(context: Context, source: UserFile) -> Catalog:
    if FileAddress.of(source.name).is_own_shop:
        catalog = _read_own_shop(context, source)
    else:
        catalog = _read_file(context, source)
    catalog = replace(catalog, file=source.name)
    if not catalog.products:
        raise UserError(in_file(source.name, with_main_problem(Problem.of("catalog.no_products"), catalog)))
    return replace(catalog, problems=(*_unused_vat_rules(context, catalog), *catalog.problems))


def _vat_terms(context: Context) -> VatTerms:
    settings = context.settings.catalog
    return VatTerms(
        prices_include_vat=settings.prices_include_vat,
        shop_vat=context.settings.shop.vat,
        rate_by_rule=settings.vat_by_rule,
        tax_classes=settings.tax_classes,
    )


def _unused_vat_rules(context: Context, catalog: Catalog) -> Iterator[CatalogProblem]:
    """List the rules that cover no product. A misspelt name would otherwise leave the shop's VAT, without a word."""
    for rule in context.settings.catalog.vat_rules:
        if not any(map(rule.picks, catalog.products)):
            name = ", ".join((*rule.brand, *rule.category, *rule.tag, *rule.sku))
            yield CatalogProblem(file=SETTINGS_FILE, cause=Problem.of("catalog.idle_vat_rule", name=name))


def _read_own_shop(context: Context, source: UserFile) -> Catalog:
    """Read our shop's listings. Its own entry under [sites] says whether the prices that it shows are net."""
    currency = context.settings.shop.currency
    catalog = catalog_of_listings(listings_in(source), source.name, currency)
    terms = _vat_terms(context)
    is_net = own_shop_shows_net(context)
    products = (with_vat_terms(product, terms, price_is_net=is_net, currency=currency) for product in catalog.products)
    return replace(catalog, products=tuple(products))


def own_shop_shows_net(context: Context) -> bool:
    return any(site.role == "own" and not site.prices_include_vat for site in context.settings.sites.values())


def _read_file(context: Context, source: UserFile) -> Catalog:
    settings = context.settings.catalog
    fields_elsewhere: tuple[str, ...] = ()
    if settings.costs or settings.sales:
        fields_elsewhere = FIGURES
    return read_catalog(
        source.content,
        source.name,
        context.settings.shop.currency,
        now=context.clock.now().astimezone(context.settings.calendar.zone),
        columns=settings.columns.mapped,
        decimal_separator=settings.decimal_separator,
        elsewhere=fields_elsewhere,
        vat=_vat_terms(context),
    )

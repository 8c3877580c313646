"""Name the ways in which a page answers and still gives no price."""

from pricedawn.language.problem import Problem
from pricedawn.model.reading import PageKind

REDIRECTED = Problem.of("coverage.redirected")
OTHER_COUNTRY = Problem.of("coverage.other_country")
UNIDENTIFIED = Problem.of("coverage.unidentified")

_BY_KIND = {
    PageKind.PRODUCT: Problem.of("coverage.price_hidden"),
    PageKind.CATEGORY: Problem.of("coverage.lists_only"),
    PageKind.NOT_FOUND: Problem.of("coverage.not_found"),
    PageKind.NEEDS_JAVASCRIPT: Problem.of("coverage.needs_javascript"),
}


def why_no_price(kind: PageKind) -> Problem:
    """Say why a site whose pages are of this kind gives us no price."""
    return _BY_KIND.get(kind, Problem.of("coverage.no_product"))

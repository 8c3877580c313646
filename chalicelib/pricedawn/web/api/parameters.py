"""The query's parameters. Each one's type both checks a request and describes it in the OpenAPI document."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any

import msgspec
from werkzeug.datastructures import MultiDict

from pricedawn.model.comparison import Verdict
from pricedawn.model.market_history import MarketChangeKind
from pricedawn.model.opportunity import OpportunityKind
from pricedawn.web.api.errors import ApiError

USUAL_ROWS = 100
MOST_ROWS = 250
MOST_PARTS = 1000
USUAL_DAYS = 30
MOST_DAYS = 366

_Text = Annotated[str, msgspec.Meta(min_length=1)]
_PartNumber = Annotated[int, msgspec.Meta(ge=1, le=MOST_PARTS)]


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Any  # of one value, as msgspec takes it
    meaning: str
    repeats: bool = False
    required: bool = False


def _one_of(name: str, kind: type[Verdict | MarketChangeKind | OpportunityKind]) -> Parameter:
    return Parameter(name, kind, f"One of {', '.join(kind)}.", repeats=True)


PRODUCT_FILTERS = (
    Parameter("sku", _Text, "Our SKU, exactly.", repeats=True),
    Parameter("brand", _Text, "A brand. Case and accents don't matter.", repeats=True),
    Parameter("category", _Text, "A category, or a part of its path.", repeats=True),
    Parameter("tag", _Text, "A tag from the catalogue.", repeats=True),
)
RESULT_FILTERS = (
    *PRODUCT_FILTERS,
    Parameter("rival", _Text, "Only products that this rival lists.", repeats=True),
    _one_of("verdict", Verdict),
    Parameter("search", _Text, "Words that must all be in the SKU, the title, the brand or the barcode."),
)
PERIOD_FILTERS = (
    *PRODUCT_FILTERS,
    Parameter("rival", _Text, "Only this rival's rows.", repeats=True),
    Parameter("from", date, "The first day, as 2030-03-01."),
    Parameter("to", date, "The last day, as 2030-03-31. It is the last report's unless given."),
    Parameter(
        "days",
        Annotated[int, msgspec.Meta(ge=1, le=MOST_DAYS)],
        f"In place of `from`: how many days, from 1 to {MOST_DAYS}. With neither, {USUAL_DAYS}.",
    ),
)
CHANGE_KIND = _one_of("kind", MarketChangeKind)
OPPORTUNITY_KIND = _one_of("kind", OpportunityKind)
PAGING = (
    Parameter(
        "limit",
        Annotated[int, msgspec.Meta(ge=1, le=MOST_ROWS)],
        f"The most rows on a page, from 1 to {MOST_ROWS}. It is {USUAL_ROWS} unless given.",
    ),
    Parameter("cursor", _Text, "The `next_cursor` of the page before."),
)
CSV_OPTIONS = (
    Parameter("columns", _Text, "The columns that are wanted, in order, with commas between them."),
    Parameter("parts", _PartNumber, f"Into how many files to split the table, from 1 to {MOST_PARTS}."),
    Parameter("part", _PartNumber, "Which of those files, from 1."),
)
ONE_SKU = Parameter("sku", _Text, "Our SKU, exactly. Any character may be in it.", required=True)

Query = dict[str, Any]
"""The parameters that were given, by name. One that repeats has a tuple."""


def read_query(given: "MultiDict[str, str]", parameters: Sequence[Parameter]) -> Query:
    """Check and convert the query. An unknown name is refused, since a misspelt filter would give every row."""
    known = {parameter.name: parameter for parameter in parameters}
    query: Query = {}
    for name, texts in given.lists():
        parameter = known.get(name)
        if not parameter:
            names = ", ".join(known) or "none"
            raise ApiError("bad_request", f'There is no parameter "{name[:40]}" here. These are known: {names}.')
        if len(texts) > 1 and not parameter.repeats:
            raise ApiError("bad_request", f'"{name}" may be given only once.')
        try:
            values = tuple(msgspec.convert(text, parameter.kind, strict=False) for text in texts)
        except msgspec.ValidationError:
            raise ApiError("bad_request", f'"{name}" is empty or wrong. {parameter.meaning}') from None
        query[name] = values if parameter.repeats else values[0]
    for parameter in parameters:
        if parameter.required and parameter.name not in query:
            raise ApiError("bad_request", f'"{parameter.name}" is missing. {parameter.meaning}')
    return query

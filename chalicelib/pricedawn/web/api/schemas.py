"""The JSON Schemas of the API's records. The columns come from the records' own modules, and their types are here."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from pricedawn.model.comparison import Standing, Verdict
from pricedawn.model.coverage import CoverageState
from pricedawn.model.status import SiteState
from pricedawn.report.comparison_records import COMPARISON_COLUMNS
from pricedawn.report.offer_records import OFFER_COLUMNS, QUOTE_COLUMNS
from pricedawn.web.api.call import COST_COLUMNS, SITE_CAUSE_COLUMNS, WHOLE_SHOP_COLUMNS
from pricedawn.web.api.endpoints import TABLES
from pricedawn.web.api.errors import STATUS_OF_CODE

Schema = dict[str, Any]


def reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _or_null(kind: str, **more: object) -> Schema:
    return {"type": [kind, "null"], **more}


def _list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _code_of(codes: type[StrEnum]) -> Schema:
    return _or_null("string", enum=[*codes, None])


def _object(properties: dict[str, Schema], *, optional: Iterable[str] = ()) -> Schema:
    required = [name for name in properties if name not in optional]
    return {"type": "object", "properties": properties, "required": required}


_TEXT = _or_null("string")
_MONEY = _or_null("string", pattern=r"^-?[0-9]+(\.[0-9]+)?$", description="An amount, with its currency's decimals.")
_TIME = _or_null("string", format="date-time")
_OTHER_PRICE = _object({"kind": _TEXT, "price": _MONEY, "min_quantity": _or_null("integer"), "label": _TEXT})

_COLUMNS_BY_TYPE = (
    (_MONEY, "price cost our_cost was_cost saving before after shipping our_shipping best_shipping free_shipping_from"),
    (_or_null("integer"), "rivals rivals_in_stock units_sold units_per_case expected_offers priced_offers"),
    (_or_null("number"), "index margin margin_after_fees demand"),
    (_or_null("boolean"), "best_is_equivalent rests_on_text"),
    (_or_null("string", format="date"), "date since last_priced_on trouble_since held_until"),
    (_TIME, "seen_at best_seen_at last_read_at"),
    (_or_null("string", pattern="^[0-9]{14}$"), "gtin"),
    (_list_of({"type": "string"}), "doubts promotion_notes"),
    (_list_of(_OTHER_PRICE), "other_prices"),
    (_OTHER_PRICE | _or_null("object"), "promotion"),
    (_code_of(Verdict), "verdict"),
    (_code_of(Standing), "standing"),
    (_code_of(SiteState), "state"),
    (_code_of(CoverageState), "coverage"),
)
_TYPE_OF_COLUMN = {column: schema for schema, columns in _COLUMNS_BY_TYPE for column in columns.split()}
_NOT_FOR_EVERY_KEY = COST_COLUMNS | WHOLE_SHOP_COLUMNS | SITE_CAUSE_COLUMNS | {"supplier_offers"}


def _type_of(column: str) -> Schema:
    """A column that is not listed above is money if its name ends in "_price", and otherwise text."""
    return _TYPE_OF_COLUMN.get(column, _MONEY if column.endswith("_price") else _TEXT)


def _record(columns: Iterable[str], **more: Schema) -> Schema:
    return _object({column: _type_of(column) for column in columns} | more, optional=_NOT_FOR_EVERY_KEY)


def schema_name(table: str) -> str:
    """Name the schema of a table's rows, as "PricesByRivalRow"."""
    return f"{table.title().replace('-', '')}Row"


def page_schema(table: str) -> Schema:
    return _object(
        {
            "as_of": _TIME | {"description": "When the report was made. Null for what is read live."},
            "total": _or_null("integer", description="The rows of all pages. Null where they are not counted."),
            "next_cursor": _or_null("string", description="Go on until it is null, also after an empty page."),
            "notice": _or_null("string", description="Why the table is empty, where that is not plain."),
            "items": _list_of(reference(schema_name(table))),
        }
    )


def named_schemas() -> dict[str, Schema]:
    schemas = {schema_name(name): _record(table.columns) for name, table in TABLES.items()}
    schemas[schema_name("prices-by-rival")]["additionalProperties"] = _MONEY
    schemas[schema_name("history")]["required"].remove("verdict")  # a key for some rivals alone lacks it
    offers = _list_of(reference("Offer"))
    code = {"type": "string", "enum": list(STATUS_OF_CODE)}
    return schemas | {
        "Offer": _record((*OFFER_COLUMNS, "role")),
        "Quote": _record(QUOTE_COLUMNS),
        "Product": _record(COMPARISON_COLUMNS, offers=_list_of(reference("Quote")), supplier_offers=offers),
        "BySku": _object({"as_of": _TIME, "product": reference("Product")}),
        "ByBarcode": _record(["gtin"], as_of=_TIME, products=_list_of(reference("Product")), offers=offers),
        "Error": _object({"error": _object({"code": code, "message": {"type": "string"}})}),
    }

"""The OpenAPI document, made from the same tables and parameters that answer requests."""

from collections.abc import Sequence
from enum import EnumType
from functools import cache

import msgspec

from pricedawn.web.api.endpoints import TABLES
from pricedawn.web.api.errors import STATUS_OF_CODE
from pricedawn.web.api.parameters import CSV_OPTIONS, ONE_SKU, PAGING, Parameter
from pricedawn.web.api.schemas import Schema, named_schemas, page_schema, reference
from pricedawn.web.routes import API_PATH

KEY_PARAMETER = "key"

_IN_HEADER: list[Schema] = [{"bearer": []}, {"basic": []}]
_ETAG = {"ETag": {"required": True, "schema": {"type": "string"}, "description": "Send it back as If-None-Match."}}
_BY_SKU = "A product of ours, with every shop's offer"


@cache
def openapi_document() -> Schema:
    paths = {}
    for name, table in TABLES.items():
        stem = name.replace("-", "_")
        paths[f"/{name}"] = _get(stem, table.summary, _json(page_schema(name)), query=(*table.filters, *PAGING))
        csv = {"text/csv": {"schema": {"type": "string"}}}
        file = _get(f"{stem}_csv", f"{table.summary}, as CSV", csv, query=(*table.filters, *CSV_OPTIONS))
        file["get"]["security"] = [*_IN_HEADER, {"address": []}]
        paths[f"/{name}.csv"] = file
    by_sku = _json(reference("BySku"))
    paths["/products"] = _get("product_by_query", _BY_SKU, by_sku, query=[ONE_SKU])
    paths["/products/{sku}"] = _get("product", _BY_SKU, by_sku, in_path="sku")
    paths["/barcodes/{barcode}"] = _get(
        "barcode",
        "Our products with a barcode, or the shops' offers of it if we have none",
        _json(reference("ByBarcode")),
        in_path="barcode",
    )
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "pricedawn",
            "version": "1",
            "description": "Read-only. A limited key may lack the fields that are not required. Fields may be added.",
        },
        "servers": [{"url": f"../..{API_PATH}"}],  # relative to this document, so that it holds under any base path
        "security": _IN_HEADER,
        "paths": paths,
        "components": {
            "schemas": named_schemas(),
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "basic": {"type": "http", "scheme": "basic", "description": "Any user, and the key as the password."},
                "address": {"type": "apiKey", "in": "query", "name": KEY_PARAMETER},
            },
        },
    }


def _get(name: str, summary: str, content: Schema, *, query: Sequence[Parameter] = (), in_path: str = "") -> Schema:
    parameters = [_query_parameter(parameter) for parameter in query]
    if in_path:
        parameters.append({"name": in_path, "in": "path", "required": True, "schema": {"type": "string"}})
    responses = {
        "200": {"description": summary, "headers": _ETAG, "content": content},
        "304": {"description": "It is the same as the one with that ETag", "headers": _ETAG},
    }
    for status in sorted(set(STATUS_OF_CODE.values())):
        codes = [code for code, its_status in STATUS_OF_CODE.items() if its_status == status]
        responses[str(status)] = {"description": " or ".join(codes), "content": _json(reference("Error"))}
    return {"get": {"operationId": name, "summary": summary, "parameters": parameters, "responses": responses}}


def _query_parameter(parameter: Parameter) -> Schema:
    schema: Schema
    if isinstance(parameter.kind, EnumType):
        schema = {"type": "string", "enum": list(parameter.kind)}
    else:
        schema = msgspec.json.schema(parameter.kind)
    return {
        "name": parameter.name,
        "in": "query",
        "required": parameter.required,
        "description": parameter.meaning,
        "schema": {"type": "array", "items": schema} if parameter.repeats else schema,
    }


def _json(schema: Schema) -> Schema:
    return {"application/json": {"schema": schema}}

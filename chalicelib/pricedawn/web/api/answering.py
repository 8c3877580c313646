"""Answer a request under /api/v1: check the key, find the endpoint, and add the ETag."""

import logging
from collections.abc import Sequence

import msgspec
from werkzeug import Request, Response

from pricedawn.jobs.access.api_keys import KeyGrant, verify_key
from pricedawn.language.errors import UserError
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.web.api import products
from pricedawn.web.api.call import ApiCall
from pricedawn.web.api.csv_files import csv_file
from pricedawn.web.api.endpoints import TABLES
from pricedawn.web.api.errors import ApiError
from pricedawn.web.api.json_pages import json_page
from pricedawn.web.api.openapi import KEY_PARAMETER, openapi_document
from pricedawn.web.api.parameters import CSV_OPTIONS, ONE_SKU, PAGING, Parameter, read_query
from pricedawn.web.call import PageCall
from pricedawn.web.headers import PRIVATE_HEADERS
from pricedawn.web.routes import API_PATH

log = logging.getLogger(__name__)

_METHODS = ("GET", "HEAD")
_HEADERS_OF_ERROR = {
    "unauthorized": {"WWW-Authenticate": 'Basic realm="api", Bearer realm="api"'},
    "method_not_allowed": {"Allow": ", ".join(_METHODS)},
}


def answer(call: PageCall) -> Response:
    """Every failure is JSON, and tells nothing of our files. Neither the query nor a header is ever logged."""
    try:
        return _with_etag(_route(call), call.request)
    except ApiError as error:
        return _error_response(error)
    except StoreUnavailable as error:
        log.warning("The API can't reach the store: %s", error)
        return _error_response(ApiError("unavailable", "The data can't be reached now. Try again in a minute."))
    except UserError as error:
        log.warning("The API can't answer: %s", error)
    except Exception:
        log.exception("A request to the API failed.")
    return _error_response(ApiError("failed", "Something went wrong on our side. The server's log says what."))


def _route(call: PageCall) -> Response:
    request = call.request
    path = request.path.removeprefix(API_PATH).removeprefix("/")
    if path == "openapi.json" and request.method in _METHODS:
        return _json_response(openapi_document())  # the same for every shop
    is_file = path.endswith(".csv") and path.removesuffix(".csv") in TABLES
    grant = verify_key(call.context, _key_of(request, may_be_in_address=is_file))
    if not grant:
        raise ApiError("unauthorized", "Send a valid key, as `Authorization: Bearer KEY`.")
    if request.method not in _METHODS:
        raise ApiError("method_not_allowed", "The API only reads. Use GET.")

    if is_file:
        table = TABLES[path.removesuffix(".csv")]
        asked = _api_call(call, grant, (*table.filters, *CSV_OPTIONS))
        content = csv_file(asked.query, table.rows(asked), most_bytes=call.hosting.body_limit)
        return Response(content, headers=PRIVATE_HEADERS, content_type="text/csv; charset=utf-8")
    if path in TABLES:
        asked = _api_call(call, grant, (*TABLES[path].filters, *PAGING))
        return _json_response(json_page(asked, TABLES[path].rows(asked)))
    if path == "products":
        asked = _api_call(call, grant, (ONE_SKU,))
        return _json_response(products.by_sku(asked, asked.query["sku"]))
    folder, _, name = path.partition("/")
    if folder == "products":
        return _json_response(products.by_sku(_api_call(call, grant), name))
    if folder == "barcodes":
        return _json_response(products.by_barcode(_api_call(call, grant), name))
    raise ApiError("not_found", f"There is no such address. {API_PATH}/openapi.json lists them.")


def _key_of(request: Request, *, may_be_in_address: bool) -> str:
    """Find the key. A file takes it in its address too, since Google Sheets can send no header."""
    sent = request.authorization
    if sent and sent.type == "bearer":
        return sent.token or ""
    if sent and sent.type == "basic":
        return sent.password or sent.username or ""
    return request.args.get(KEY_PARAMETER, "") if may_be_in_address else ""


def _api_call(call: PageCall, grant: KeyGrant, parameters: Sequence[Parameter] = ()) -> ApiCall:
    given = call.request.args.copy()
    given.poplist(KEY_PARAMETER)
    return ApiCall(context=call.context, grant=grant, query=read_query(given, parameters))


def _with_etag(response: Response, request: Request) -> Response:
    """The tag is a hash of the answer itself, so it can't tell of anything that the key doesn't see."""
    response.headers["Cache-Control"] = "private, no-cache"
    response.headers["Vary"] = "Authorization"
    response.add_etag()
    etag, _ = response.get_etag()
    if etag and request.if_none_match.contains_weak(etag):
        response.status_code = 304
    return response


def _json_response(value: object, status: int = 200) -> Response:
    content = msgspec.json.encode(value, enc_hook=str)
    return Response(content, status, PRIVATE_HEADERS, content_type="application/json")


def _error_response(error: ApiError) -> Response:
    response = _json_response({"error": {"code": error.code, "message": error.message}}, error.status)
    response.headers.update(_HEADERS_OF_ERROR.get(error.code, {}))
    return response

"""The web function: API Gateway's requests go to the same WSGI application that `pricedawn serve` runs."""

import logging
from collections.abc import Mapping
from functools import partial
from typing import Any
from wsgiref.types import WSGIApplication

from apig_wsgi import make_lambda_handler
from werkzeug import Response

from pricedawn.aws.bucket import Bucket
from pricedawn.aws.deployment import open_own_deployment
from pricedawn.aws.stack import stack_in
from pricedawn.aws.telemetry import count, start_logging
from pricedawn.model.clock import Clock
from pricedawn.web.application import WebApplication
from pricedawn.web.call import Hosting
from pricedawn.web.headers import PRIVATE_HEADERS

LAMBDA_BODY_BYTES = 4_000_000
"""Lambda carries 6 MB either way, and base64 adds a third."""

_S3_PARAMETER_OF_HEADER = {
    "Content-Type": "ResponseContentType",
    "Content-Disposition": "ResponseContentDisposition",
    "Cache-Control": "ResponseCacheControl",
}

log = logging.getLogger(__name__)


def handle(event: dict[str, Any], invocation: Any, clock: Clock | None = None) -> dict[str, Any]:
    start_logging(invocation)
    try:
        deployment = open_own_deployment(clock)
        hosting = Hosting(
            body_limit=LAMBDA_BODY_BYTES, link_if_too_large=partial(_link_if_too_large, deployment.bucket)
        )
        answer = _run(WebApplication(lambda: deployment.context, hosting), event, invocation)
    except Exception:  # with no settings there is no language, and no page of ours to show
        log.exception("A request failed.")
        unavailable = Response("This page can't be shown now. Try again in a minute.", 503, PRIVATE_HEADERS)
        answer = _run(unavailable, event, invocation)
    if answer["statusCode"] >= 500:
        count(stack_in(), {"Failures": 1})
    return answer


def _run(application: WSGIApplication, event: dict[str, Any], invocation: Any) -> dict[str, Any]:
    """Answer the event. Text too goes as base64, whose size we know: escaped for JSON, it could pass Lambda's limit."""
    handler = make_lambda_handler(application, non_binary_content_type_prefixes=())
    return handler(event, invocation)


def _link_if_too_large(bucket: Bucket, name: str, headers: Mapping[str, str]) -> str | None:
    """Give a short-lived link to a file that Lambda can't carry. S3 will send it with the headers that it can set."""
    size = bucket.size(name)
    if size is None or size <= LAMBDA_BODY_BYTES:
        return None
    parameters = {parameter: headers[key] for key, parameter in _S3_PARAMETER_OF_HEADER.items() if key in headers}
    return bucket.brief_link(name, **parameters)

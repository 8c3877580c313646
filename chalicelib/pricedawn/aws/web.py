"""The web function: every request of the HTTP API goes to the routes that `pricedawn serve` uses too."""

import base64
import logging
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

from pricedawn.aws.bucket import Bucket
from pricedawn.aws.deployment import open_deployment
from pricedawn.aws.stack import stack_in
from pricedawn.aws.telemetry import count, start_logging
from pricedawn.model.clock import Clock
from pricedawn.web.messages import LAMBDA_BODY_BYTES, Request, Response
from pricedawn.web.routes import respond

_PLAIN = {"Content-Type": "text/plain; charset=utf-8", "Cache-Control": "no-store"}
_S3_CAN_SEND = {
    "content-type": "ResponseContentType",
    "content-disposition": "ResponseContentDisposition",
    "cache-control": "ResponseCacheControl",
}

log = logging.getLogger(__name__)


def handle(event: dict[str, Any], invocation: Any, clock: Clock | None = None) -> dict[str, Any]:
    start_logging(invocation)
    try:
        deployment = open_deployment(stack_in(), clock)
        response = respond(deployment.context, _request(event))
        response = _with_file(deployment.bucket, response.file, response) if response.file else response
    except Exception:
        log.exception("A request failed.")
        response = Response(status=503, headers=_PLAIN, body=b"This page can't be shown now. Try again in a minute.")
    if response.status >= 500:
        count(stack_in(), {"Failures": 1})
    return {
        "statusCode": response.status,
        "headers": dict(response.headers),
        "body": base64.b64encode(response.body).decode(),
        "isBase64Encoded": True,
    }


def _request(event: dict[str, Any]) -> Request:
    """From version 2.0 of API Gateway's payload."""
    body, headers = event.get("body") or "", dict(event.get("headers") or {})
    if cookies := event.get("cookies"):
        headers["cookie"] = "; ".join(cookies)
    return Request(
        method=event["requestContext"]["http"]["method"],
        path=event["rawPath"],
        query=dict(parse_qsl(event.get("rawQueryString") or "", keep_blank_values=True)),
        headers=headers,
        body=base64.b64decode(body) if event.get("isBase64Encoded") else body.encode(),
    )


def _with_file(bucket: Bucket, name: str, response: Response) -> Response:
    if (size := bucket.size(name)) is None:
        return Response(status=404, headers=_PLAIN, body=b"Not found")
    if size <= LAMBDA_BODY_BYTES:
        return replace(response, body=bucket.read(name) or b"")
    kept = {_S3_CAN_SEND[key.lower()]: value for key, value in response.headers.items() if key.lower() in _S3_CAN_SEND}
    link = bucket.brief_link(name, **kept)
    return Response(status=303, headers={**_PLAIN, "Referrer-Policy": "no-referrer", "Location": link})

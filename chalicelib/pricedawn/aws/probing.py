"""A probe from a deployed fetcher, since shops treat a cloud's addresses differently."""

import json
import logging
from typing import Any

from botocore.exceptions import ClientError

from pricedawn.aws.clients import client, code_of, reaching
from pricedawn.aws.deployment import open_own_deployment, open_store
from pricedawn.aws.fleet import Throttle
from pricedawn.aws.secrets import hide_secrets
from pricedawn.aws.stack import Stack
from pricedawn.aws.telemetry import start_logging
from pricedawn.jobs.context import SystemClock
from pricedawn.jobs.crawl.probe import probe
from pricedawn.language.errors import UserError
from pricedawn.model.clock import Clock

log = logging.getLogger(__name__)


def probe_from_fetcher(stack: Stack, url: str) -> dict[str, Any]:
    """Have a fetcher probe the shop, and give its result. This side runs in the operator's terminal."""
    if Throttle(stack, open_store(stack), SystemClock()).look().stopped:
        raise UserError("The fleet is stopped, so no fetcher may visit a shop. `fleet start` lets them.")
    with reaching(stack.fetcher):
        invocation = _invoke_fetcher(stack, url)
        answer = json.load(invocation["Payload"])
    if "error" in answer:  # from `handle`
        raise UserError(answer["error"])
    if invocation.get("FunctionError"):  # from Lambda itself, as after a timeout
        raise UserError(f"The fetcher failed: {answer.get('errorMessage')}")
    result: dict[str, Any] = answer["result"]
    return result


def _invoke_fetcher(stack: Stack, url: str) -> Any:
    try:
        return client("lambda", patient=True).invoke(FunctionName=stack.fetcher, Payload=json.dumps({"probe": url}))
    except ClientError as error:
        if code_of(error) != "TooManyRequestsException":
            raise
        raise UserError("Every fetcher is busy. Try later, or make room with `fleet scale N`.") from None


def handle(url: str, invocation: Any, clock: Clock | None = None) -> dict[str, Any]:
    """Probe the shop, and answer with a result or an error in English. This side runs in the fetcher."""
    start_logging(invocation)
    try:
        return {"result": probe(open_own_deployment(clock).context, url)}
    except UserError as error:
        return {"error": hide_secrets(str(error))}
    except Exception as error:  # Lambda would log it with no secret hidden
        log.exception("The probe failed.")
        return {"error": hide_secrets(f"The fetcher failed: {error!r}")}

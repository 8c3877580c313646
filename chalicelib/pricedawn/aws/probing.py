"""A probe from a deployed fetcher, since shops treat a cloud's addresses differently."""

import json
import logging
from typing import Any

from botocore.exceptions import ClientError

from pricedawn.aws.clients import client, code_of, reaching
from pricedawn.aws.deployment import open_deployment, open_store
from pricedawn.aws.fleet import Throttle
from pricedawn.aws.secrets import hide_secrets
from pricedawn.aws.stack import Stack, stack_in
from pricedawn.aws.telemetry import start_logging
from pricedawn.jobs.context import SystemClock
from pricedawn.jobs.crawl.probe import probe
from pricedawn.language.errors import UserError
from pricedawn.model.clock import Clock

log = logging.getLogger(__name__)


def probe_from_fetcher(stack: Stack, url: str) -> dict[str, Any]:
    """From a terminal. Gives what `jobs.probe.probe` gave there."""
    if Throttle(stack, open_store(stack), SystemClock()).look().stopped:
        raise UserError("The fleet is stopped, so no fetcher may visit a shop. `fleet start` lets them.")
    with reaching(stack.fetcher):
        try:
            answer = client("lambda", patient=True).invoke(
                FunctionName=stack.fetcher, Payload=json.dumps({"probe": url})
            )
        except ClientError as error:
            if code_of(error) != "TooManyRequestsException":
                raise
            raise UserError("Every fetcher is busy. Try later, or make room with `fleet scale N`.") from None
        said = json.load(answer["Payload"])
    if answer.get("FunctionError") or "error" in said:
        raise UserError(said.get("error") or f"The fetcher failed: {said.get('errorMessage')}")
    result: dict[str, Any] = said["result"]
    return result


def handle(url: str, invocation: Any, clock: Clock | None = None) -> dict[str, Any]:
    """In the fetcher."""
    start_logging(invocation)
    try:
        return {"result": probe(open_deployment(stack_in(), clock).context, url)}
    except UserError as error:
        return {"error": hide_secrets(str(error))}
    except Exception as error:  # Lambda would log it with no secret hidden
        log.exception("The probe failed.")
        return {"error": hide_secrets(f"The fetcher failed: {error!r}")}

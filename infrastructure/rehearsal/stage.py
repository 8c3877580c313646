"""The deployed stack, as its operator and the emulator show it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests

from infrastructure.rehearsal.emulator import wait_until
from pricedawn.aws.clients import client
from pricedawn.aws.deployment import open_deployment
from pricedawn.aws.overview import Overview, overview
from pricedawn.aws.stack import Stack
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.language.errors import UserError
from pricedawn.model.status import SiteStatus


@dataclass(frozen=True)
class Stage:
    stack: Stack
    emulator: str

    def dispatch(self) -> dict[str, int]:
        """As the schedule does, only sooner than once a minute."""
        answer = client("lambda").invoke(FunctionName=f"{self.stack.name}-dispatcher", Payload=json.dumps(_TICK))
        payload: dict[str, Any] = json.load(answer["Payload"])
        if answer.get("FunctionError"):
            raise UserError(f"The dispatcher failed: {payload}")
        return payload

    def dispatch_until(self, what: str, check: Callable[[], object]) -> None:
        def step() -> object:
            self.dispatch()
            problems = self.fleet().problems
            if problems:
                raise UserError(f"A job failed: {problems}")
            return check()

        wait_until(what, step)

    def set_concurrency(self, size: int) -> None:
        """As the console does."""
        client("lambda").put_function_concurrency(FunctionName=self.stack.fetcher, ReservedConcurrentExecutions=size)

    def fleet(self) -> Overview:
        return overview(open_deployment(self.stack))

    def sites(self) -> list[SiteStatus]:
        """Those that are crawled, which a price list never is."""
        context = open_deployment(self.stack).context
        return [status for status in site_statuses(context) if not context.settings.sites[status.name].price_list]

    def mail(self) -> list[dict[str, Any]]:
        by_account = requests.get(f"{self.emulator}/_ministack/ses/messages", timeout=10).json()["messages"]
        return [message for messages in by_account.values() for message in messages]

    def get(self, url: str, headers: dict[str, str] | None = None) -> requests.Response:
        """The API's name resolves nowhere, so it goes in the Host header."""
        parts = urlsplit(url)
        headers = {"Host": parts.netloc, **(headers or {})}
        return requests.get(f"{self.emulator}{parts.path}", parts.query, headers=headers, timeout=60)


_TICK = {
    "version": "0",
    "id": "rehearsal",
    "detail-type": "Scheduled Event",
    "source": "aws.events",
    "account": "000000000000",
    "time": "2030-01-01T00:00:00Z",
    "region": "us-east-1",
    "resources": [],
    "detail": {},
}

"""The names of a deployed stack's parts, which its template gives to every function."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields

from botocore.exceptions import ClientError

from pricedawn.aws.clients import client, code_of, reaching
from pricedawn.language.errors import UserError


@dataclass(frozen=True, kw_only=True)
class StageNames:
    """The names that follow from the stage alone, and so are known before there is a stack."""

    stage: str

    @property
    def name(self) -> str:
        return stack_name(self.stage)

    @property
    def fetcher(self) -> str:
        return f"{self.name}-fetcher"

    @property
    def secret_prefix(self) -> str:
        return f"pricedawn/{self.stage}/"


@dataclass(frozen=True, kw_only=True)
class Stack(StageNames):
    table: str
    bucket: str
    crawl_queue: str
    work_queue: str
    morning_queue: str
    dead_letter_queue: str
    web_url: str

    @property
    def queues(self) -> dict[str, str]:
        """The URL of each queue that a function reads, by its name."""
        return {"crawl": self.crawl_queue, "work": self.work_queue, "morning": self.morning_queue}

    def queue(self, name: str) -> str:
        return self.queues[name]


def stack_name(stage: str) -> str:
    """Give the stage's stack name. Raises UserError for a stage that AWS could not name things by."""
    if not re.fullmatch(r"[a-z][a-z0-9]{0,15}", stage):
        raise UserError(f'"{stage}" is no stage. Use up to 16 small letters and digits, such as "prod".')
    return f"pricedawn-{stage}"


def stack_in(environment: Mapping[str, str] = os.environ) -> Stack:
    """Read the stack from a function's variables: PRICEDAWN_TABLE, PRICEDAWN_BUCKET and so on."""
    return Stack(**{field.name: environment[f"PRICEDAWN_{field.name.upper()}"] for field in fields(Stack)})


def find_stack(stage: str) -> Stack:
    """Find the stack from a terminal, by reading its fetcher's variables."""
    with reaching(f"The stage {stage}"):
        try:
            found = client("lambda").get_function_configuration(FunctionName=StageNames(stage=stage).fetcher)
        except ClientError as error:
            if code_of(error) != "ResourceNotFoundException":
                raise
            raise UserError(
                f"No stage {stage} is deployed in {client('lambda').meta.region_name} with these credentials. "
                f"Check AWS_PROFILE and AWS_DEFAULT_REGION, or run `scripts/deploy {stage}`."
            ) from None
    return stack_in(found["Environment"]["Variables"])

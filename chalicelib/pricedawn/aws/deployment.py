"""Open a deployed stack, from one of its functions or from a terminal."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

from pricedawn.aws.bucket import Bucket
from pricedawn.aws.mail import send_with_ses
from pricedawn.aws.secrets import StageSecrets
from pricedawn.aws.stack import Stack
from pricedawn.jobs.context import Context, SystemClock
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.access import ADDRESS_SECRET
from pricedawn.model.clock import Clock
from pricedawn.settings.parse import SETTINGS_FILE, parse_settings
from pricedawn.settings.root import Settings
from pricedawn.store.dynamodb import DynamoStore
from pricedawn.store.file_names import LAST_GOOD_SETTINGS


class NoSettings(UserError):
    """The bucket has none that can be used."""


@dataclass(frozen=True, kw_only=True)
class Deployment:
    stack: Stack
    context: Context
    store: DynamoStore
    bucket: Bucket
    settings_file: bytes = b""  # the one in use
    settings_problem: StoredProblem | None = None  # why that is the last good one, and not the latest


def open_deployment(stack: Stack, clock: Clock | None = None) -> Deployment:
    bucket = Bucket(stack.bucket)
    settings, content, problem = settings_in(bucket)
    context = context_with(stack, settings, clock)
    return Deployment(
        stack=stack,
        context=context,
        store=open_store(stack),
        bucket=bucket,
        settings_file=content,
        settings_problem=problem,
    )


def settings_in(bucket: Bucket) -> tuple[Settings, bytes, StoredProblem | None]:
    """The settings to use, their file, and why the latest can't be used if that is so."""
    problem: StoredProblem = Problem.of("stack.no_settings_file", file=bucket.locate(SETTINGS_FILE))
    if (content := bucket.read(SETTINGS_FILE)) is not None:
        try:
            return parse_settings(content, bucket.locate(SETTINGS_FILE)), content, None
        except UserError as error:
            problem = error.problem
    if (content := bucket.read(LAST_GOOD_SETTINGS)) is not None:
        with suppress(UserError):  # an older release may not know all its keys
            return parse_settings(content), content, problem
    raise NoSettings(f"{problem} Run `pricedawn --stage STAGE upload`.")


def context_with(stack: Stack, settings: Settings, clock: Clock | None = None) -> Context:
    return Context(
        settings=settings,
        store=open_store(stack),
        files=Bucket(stack.bucket),
        secrets=StageSecrets(stack.secret_prefix, {ADDRESS_SECRET: stack.web_url}),
        clock=clock or SystemClock(),
        send_mail=partial(send_with_ses, stack),
    )


@cache
def open_store(stack: Stack) -> DynamoStore:
    return DynamoStore(stack.table)


def keep_good_settings(deployment: Deployment) -> None:
    if deployment.bucket.read(LAST_GOOD_SETTINGS) != deployment.settings_file:
        deployment.bucket.write(LAST_GOOD_SETTINGS, deployment.settings_file)

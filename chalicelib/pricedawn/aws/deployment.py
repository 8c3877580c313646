"""Open a deployed stack, from one of its functions or from a terminal."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

from pricedawn.aws.bucket import Bucket
from pricedawn.aws.mail import send_with_ses
from pricedawn.aws.secrets import StageSecrets
from pricedawn.aws.stack import Stack, stack_in
from pricedawn.jobs.context import Context, SystemClock
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.access import ADDRESS_SECRET
from pricedawn.model.clock import Clock
from pricedawn.settings.parse import SETTINGS_FILE, parse_settings
from pricedawn.settings.root import Settings
from pricedawn.store.dynamodb import DynamoStore
from pricedawn.store.file_names import LAST_GOOD_SETTINGS
from pricedawn.store.protocol import StoreUnavailable


class NoSettings(UserError):
    """The bucket has no settings that can be used."""


@dataclass(frozen=True, kw_only=True)
class Deployment:
    stack: Stack
    context: Context
    store: DynamoStore
    bucket: Bucket
    settings_file: bytes = b""  # the one in use
    settings_problem: StoredProblem | None = None  # why that is the last good one, and not the latest


@dataclass(frozen=True)
class SettingsInUse:
    settings: Settings
    content: bytes  # of their file
    problem: StoredProblem | None = None  # why they are the last good ones, and not the latest


def open_deployment(stack: Stack, clock: Clock | None = None) -> Deployment:
    bucket = Bucket(stack.bucket)
    in_use = settings_in(bucket)
    return Deployment(
        stack=stack,
        context=context_with(stack, in_use.settings, clock),
        store=open_store(stack),
        bucket=bucket,
        settings_file=in_use.content,
        settings_problem=in_use.problem,
    )


def open_own_deployment(clock: Clock | None = None) -> Deployment:
    """Open the stack from one of its functions, and bring its table to this release's format.

    The format is read at every call, so that a function that outlives a deploy stops before it meets newer items.
    """
    stack = stack_in()
    open_store(stack).upgrade()
    return open_deployment(stack, clock)


def settings_in(bucket: Bucket) -> SettingsInUse:
    """Read the bucket's latest settings, or the last good ones if those are broken. Raises NoSettings."""
    try:
        return _latest_settings(bucket)
    except StoreUnavailable:
        raise
    except UserError as error:
        problem = error.problem
    content = bucket.read(LAST_GOOD_SETTINGS)
    if content is not None:
        with suppress(UserError):  # an older release may not know all its keys
            return SettingsInUse(parse_settings(content), content, problem)
    raise NoSettings(f"{problem} Run `pricedawn --stage STAGE upload`.")


def _latest_settings(bucket: Bucket) -> SettingsInUse:
    place = bucket.locate(SETTINGS_FILE)
    content = bucket.read(SETTINGS_FILE)
    if content is None:
        raise UserError(Problem.of("stack.no_settings_file", file=place))
    return SettingsInUse(parse_settings(content, place), content)


def context_with(stack: Stack, settings: Settings, clock: Clock | None = None) -> Context:
    """Give the stack's context under these settings, which need not be those in its bucket."""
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
    """Open the table and leave its format alone: a terminal may run a newer release than the stack does."""
    return DynamoStore(stack.table, upgrade=False)


def keep_good_settings(deployment: Deployment) -> None:
    """Save the settings in use as the last good ones, to fall back on after a broken upload."""
    if deployment.bucket.read(LAST_GOOD_SETTINGS) != deployment.settings_file:
        deployment.bucket.write(LAST_GOOD_SETTINGS, deployment.settings_file)

"""Clients for AWS, made when first needed and kept while the process lives."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, NoRegionError

from pricedawn.store.protocol import StoreUnavailable

_USUAL = Config(connect_timeout=5, read_timeout=30, retries={"mode": "standard"}, max_pool_connections=30)
_SPECIAL = {
    "cloudformation": Config(read_timeout=300),  # an emulator answers nothing while it replaces functions
    "s3": Config(signature_version="s3v4", s3={"us_east_1_regional_endpoint": "regional"}),
    "sesv2": Config(read_timeout=120),  # a retry after a slow answer would mail twice
}
_PATIENT = Config(read_timeout=240, retries={"total_max_attempts": 1})  # for a call that waits for a function
_making = threading.Lock()  # a client is safe to share between threads, but not to make in two at once


class AwsUnavailable(StoreUnavailable):
    """A service refused us or is out of reach. No site is to blame."""


def client(service: str, *, patient: bool = False) -> Any:
    with _making:
        return _client(service, patient)


@cache
def _client(service: str, patient: bool) -> Any:
    session: Any = _session()
    return session.client(service, config=_USUAL.merge(_PATIENT if patient else _SPECIAL.get(service, Config())))


@cache
def _session() -> boto3.Session:
    return boto3.Session()


def code_of(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")


@contextmanager
def reaching(what: str) -> Iterator[None]:
    """Turn the client's errors into one that names what we were after."""
    try:
        yield
    except NoCredentialsError:
        raise AwsUnavailable("There are no AWS credentials. Run `aws configure`, or set AWS_PROFILE.") from None
    except NoRegionError:
        raise AwsUnavailable("No AWS region is chosen. Set AWS_DEFAULT_REGION, or one in your profile.") from None
    except (BotoCoreError, ClientError) as error:
        raise AwsUnavailable(f"{what}: {str(error).rstrip('.')}.") from error

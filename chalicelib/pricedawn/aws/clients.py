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

_USUAL_CONFIG = Config(connect_timeout=5, read_timeout=30, retries={"mode": "standard"}, max_pool_connections=30)
_CONFIG_BY_SERVICE = {
    "cloudformation": Config(read_timeout=300),  # an emulator answers nothing while it replaces functions
    "s3": Config(signature_version="s3v4", s3={"us_east_1_regional_endpoint": "regional"}),
    "sesv2": Config(read_timeout=120),  # a retry after a slow answer would mail twice
}
_PATIENT_CONFIG = Config(read_timeout=240, retries={"total_max_attempts": 1})
_lock_for_making = threading.Lock()  # a client is safe to share between threads, but not to make in two at once


class AwsUnavailable(StoreUnavailable):
    """A service refused us or is out of reach. No site is to blame."""


def client(service: str, *, patient: bool = False) -> Any:
    """Give the service's client. A `patient` one waits minutes and never retries, for invoking a function."""
    with _lock_for_making:
        return _client(service, patient)


@cache
def _client(service: str, patient: bool) -> Any:
    overrides = _CONFIG_BY_SERVICE.get(service, Config())
    if patient:
        overrides = _PATIENT_CONFIG
    session: Any = _session()
    return session.client(service, config=_USUAL_CONFIG.merge(overrides))


@cache
def _session() -> boto3.Session:
    return boto3.Session()


def code_of(error: ClientError) -> str:
    """Give AWS's own name for the error, such as "NoSuchKey"."""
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

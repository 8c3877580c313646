"""moto on loopback, with the stack's resources."""

import io
import json
import logging
import os
import threading
import zipfile
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache
from unittest.mock import patch

import requests
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

from infrastructure.release.template import infrastructure
from pricedawn.aws import clients
from pricedawn.aws.clients import client
from pricedawn.aws.deployment import open_store
from pricedawn.aws.stack import Stack

ACCOUNT, REGION, STAGE = "123456789012", "us-east-1", "test"
NAME = f"pricedawn-{STAGE}"
LINK_SECRET = "a-secret-that-signs-the-links"
template = cache(infrastructure)


@cache
def _address():
    application, lock = DomainDispatcherApplication(create_backend_app), threading.Lock()

    def one_at_a_time(environ, start_response):  # moto's conditional writes are not atomic
        with lock:
            return list(application(environ, start_response))

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, one_at_a_time, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


@contextmanager
def empty_account():
    offline = {
        "AWS_ENDPOINT_URL": _address(),
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": REGION,
    }
    with patch.dict(os.environ, offline):
        for name in [name for name in os.environ if name.startswith("AWS_") and name not in offline]:
            del os.environ[name]
        requests.post(f"{_address()}/moto-api/reset", timeout=30)
        open_store.cache_clear()
        clients._client.cache_clear()  # an earlier test may have made one for another endpoint
        try:
            yield
        finally:
            clients._client.cache_clear()


def make_table(name=NAME):
    wanted = template()["Resources"]["Table"]["Properties"]
    keys = ("BillingMode", "AttributeDefinitions", "KeySchema", "GlobalSecondaryIndexes")
    client("dynamodb").create_table(TableName=name, **{key: wanted[key] for key in keys})
    return name


def make_stack():
    """Call it within `empty_account`, which takes the stack's variables out of the environment again."""
    queues = {
        f"{name}_queue": client("sqs").create_queue(QueueName=f"{NAME}-{suffix}")["QueueUrl"]
        for name, suffix in {"crawl": "crawl", "work": "work", "morning": "morning", "dead_letter": "dead"}.items()
    }
    bucket = f"{NAME}-{ACCOUNT}-{REGION}"
    stack = Stack(stage=STAGE, table=make_table(), bucket=bucket, web_url="https://api.aurora.example", **queues)
    variables = {f"PRICEDAWN_{name.upper()}": value for name, value in asdict(stack).items()}
    os.environ.update(variables)
    client("s3").create_bucket(Bucket=bucket)
    client("secretsmanager").create_secret(Name=f"{stack.secret_prefix}PRICEDAWN_LINK_SECRET", SecretString=LINK_SECRET)
    client("sesv2").create_configuration_set(ConfigurationSetName=NAME)
    client("sesv2").create_email_identity(EmailIdentity="aurora.example")
    trust = json.dumps(template()["Resources"]["FetcherRole"]["Properties"]["AssumeRolePolicyDocument"])
    role = client("iam").create_role(RoleName="fetcher", AssumeRolePolicyDocument=trust)["Role"]["Arn"]
    with zipfile.ZipFile(code := io.BytesIO(), "w") as archive:
        archive.writestr("app.py", "")
    client("lambda").create_function(  # it only holds the concurrency and the variables
        FunctionName=stack.fetcher,
        Runtime="python3.13",
        Handler="app.fetcher",
        Role=role,
        Code={"ZipFile": code.getvalue()},
        Environment={"Variables": variables},
    )
    return stack

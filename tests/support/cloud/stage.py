"""Plays Lambda and its queues. Every call that a function makes is held against its role."""

import base64
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from types import SimpleNamespace
from unittest.mock import patch

from botocore.client import BaseClient
from botocore.exceptions import ClientError
from werkzeug import Response

from pricedawn.aws import dispatcher, fetcher, morning, web, worker
from pricedawn.aws.bucket import Bucket
from pricedawn.aws.clients import client
from pricedawn.aws.deployment import open_deployment, open_store
from pricedawn.aws.fleet import Throttle
from pricedawn.aws.overview import overview
from tests.support.cloud.emulator import empty_account, make_stack
from tests.support.cloud.roles import allows, needs_of

_CONSUMERS = {"crawl": ("fetcher", fetcher), "work": ("worker", worker), "morning": ("morning", morning)}


@dataclass
class Call:
    function: str
    service: str
    operation: str
    params: dict = field(repr=False)
    answer: dict | None = field(default=None, repr=False)


def refusal(code):
    return ClientError({"Error": {"Code": code, "Message": code}, "ResponseMetadata": {}}, "")


@contextmanager
def open_stage(clock):
    real = BaseClient._make_api_call
    with empty_account():
        stage = Stage(make_stack(), clock)
        with patch.object(BaseClient, "_make_api_call", lambda *call: stage.intercept(real, *call)):
            yield stage
    assert not stage.denied


class Stage:
    def __init__(self, stack, clock):
        self.stack, self.clock, self.bucket, self.store = stack, clock, Bucket(stack.bucket), open_store(stack)
        self.throttle = Throttle(stack, self.store, clock)
        self.calls, self.denied, self.mail = [], [], []
        self.table = None  # a MemoryTable, to stand in for moto's
        self.before_call = lambda call: None  # for faults: it may raise
        self.after_call = lambda call: None
        self._function, self._thread = None, threading.local()

    @property
    def context(self):
        return open_deployment(self.stack, self.clock).context

    def overview(self):
        return overview(open_deployment(self.stack, self.clock))

    def set_secret(self, name, value):
        client("secretsmanager").create_secret(Name=self.stack.secret_prefix + name, SecretString=value)

    def set_concurrency(self, size):
        """As the console does."""
        with self.as_operator():
            client("lambda").put_function_concurrency(
                FunctionName=self.stack.fetcher, ReservedConcurrentExecutions=size
            )

    def dispatch(self):
        with self.running("dispatcher") as invocation:
            return dispatcher.handle(invocation, self.clock)

    def take(self, queue):
        """The bodies that wait in a queue, which is then empty."""
        bodies, url = [], self.stack.queue(queue)
        while found := client("sqs").receive_message(QueueUrl=url, MaxNumberOfMessages=10).get("Messages"):
            for message in found:
                bodies.append(message["Body"])
                client("sqs").delete_message(QueueUrl=url, ReceiptHandle=message["ReceiptHandle"])
        return bodies

    def deliver(self, queue, body, seconds=900):
        """Whether the function took the message, or left it to be tried again."""
        name, module = _CONSUMERS[queue]
        record = {"messageId": "m", "receiptHandle": "r", "body": body, "attributes": {}, "messageAttributes": {}}
        with self.running(name, seconds) as invocation:
            return not module.handle({"Records": [record]}, invocation, self.clock)["batchItemFailures"]

    def settle(self, queues=tuple(_CONSUMERS), may_fail=False):
        """Minute after minute, until the dispatcher has nothing to send. Gives its last figures."""
        for _ in range(40):
            figures = self.dispatch()
            if not (messages := [(queue, body) for queue in queues for body in self.take(queue)]):
                return figures
            for queue, body in messages:
                assert self.deliver(queue, body) or may_fail, self.overview().problems
            self.clock.sleep(60)
        raise AssertionError("The dispatcher never stops sending.")

    def request(self, path, query="", method="GET", **event):
        http = {"method": method, "sourceIp": "192.0.2.1", "protocol": "HTTP/1.1"}
        event = {"version": "2.0", "headers": {}, **event}
        event |= {"rawPath": path, "rawQueryString": query, "requestContext": {"http": http}}
        with self.running("web") as invocation:
            return web.handle(event, invocation, self.clock)

    def respond(self, _context, method, path, query, *, headers=None, body=b""):
        """It stands in for `tests.support.web.respond`, so that every screen comes from the web function."""
        headers = {"Content-Type": "application/x-www-form-urlencoded", **(headers or {})}
        content = {"body": base64.b64encode(body).decode(), "isBase64Encoded": True}
        answer = self.request(path, query, method, headers=headers, **content)
        return Response(base64.b64decode(answer["body"]), answer["statusCode"], answer["headers"])

    @contextmanager
    def running(self, function, seconds=900):
        outer, self._function = self._function, function
        try:
            yield SimpleNamespace(
                aws_request_id="request", memory_limit_in_mb=65536, get_remaining_time_in_millis=lambda: seconds * 1000
            )
        finally:
            self._function = outer

    @contextmanager
    def as_operator(self):
        """For what a test does on one thread while a function runs on others."""
        self._thread.is_operator = True
        try:
            yield
        finally:
            self._thread.is_operator = False

    def intercept(self, real, api, operation, params):
        function = None if getattr(self._thread, "is_operator", False) else self._function
        call = Call(function, api.meta.service_model.service_name, operation, params)
        if function:
            self.calls.append(call)
            if denied := [need for need in needs_of(call.service, operation, params) if not allows(function, need)]:
                self.denied.append((function, *denied))
                raise refusal("AccessDeniedException")
        self.before_call(call)
        if operation == "Invoke":
            call.answer = self._invoke(params)
        elif self.table and call.service == "dynamodb":
            call.answer = self.table.answer(operation, params)
        else:
            call.answer = real(api, operation, params)
        if operation == "SendEmail":
            self.mail.append(message_from_bytes(params["Content"]["Raw"]["Data"], policy=policy.default))
        self.after_call(call)
        return call.answer

    def _invoke(self, params):
        with self.running("fetcher") as invocation:
            said = json.dumps(fetcher.handle(json.loads(params["Payload"]), invocation, self.clock))
        return {"Payload": SimpleNamespace(read=lambda: said)}

"""Logs as JSON lines, and metrics inside them."""

import logging
from collections.abc import Mapping
from functools import cache
from typing import Any

from aws_lambda_powertools import Logger
from aws_lambda_powertools.logging.formatter import LambdaPowertoolsFormatter
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

from pricedawn.aws.secrets import hide_secrets
from pricedawn.aws.stack import Stack


class _SecretHidingFormatter(LambdaPowertoolsFormatter):
    def format(self, record: logging.LogRecord) -> str:
        return hide_secrets(super().format(record))


@cache
def _logger() -> Logger:
    """Make the logger. It has the package's name, so that what the jobs log goes through it too."""
    logger = Logger(service="pricedawn", logger_formatter=_SecretHidingFormatter(service="pricedawn", utc=True))
    logging.getLogger("pricedawn").propagate = False
    return logger


def start_logging(invocation: Any) -> None:
    """Log as JSON from here on, with this invocation's id on each line."""
    _logger().append_keys(request_id=invocation.aws_request_id)


def count(stack: Stack, figures: Mapping[str, float]) -> None:
    """Publish the figures as CloudWatch metrics, by printing them in the form that it reads from logs."""
    metrics = EphemeralMetrics(namespace="pricedawn", service=stack.name)
    for name, value in figures.items():
        metrics.add_metric(name, MetricUnit.Count, float(value))
    metrics.flush_metrics()

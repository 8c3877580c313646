"""Create or update the stack, through a change set since the template has a transform."""

import json
import time
import uuid
from collections.abc import Callable, Mapping
from typing import Any

from botocore.exceptions import ClientError

from infrastructure.release.program import step
from infrastructure.release.releases import bucket_exists
from pricedawn.aws.clients import client, code_of, reaching
from pricedawn.aws.stack import stack_name
from pricedawn.language.errors import UserError

_POLL_SECONDS = 2
_NOTHING_CHANGED = ("didn't contain changes", "No updates are to be performed")
_NEVER_MADE = ("ROLLBACK_COMPLETE", "REVIEW_IN_PROGRESS")
_WAY_OUT = {
    "UPDATE_ROLLBACK_FAILED": "continue-update-rollback",
    "ROLLBACK_FAILED": "delete-stack",
    "DELETE_FAILED": "delete-stack",
}


def describe(stage: str) -> dict[str, Any] | None:
    with reaching("CloudFormation"):
        try:
            found: dict[str, Any] = client("cloudformation").describe_stacks(StackName=stack_name(stage))["Stacks"][0]
        except ClientError as error:
            if "does not exist" in str(error):
                return None
            raise
    return None if found["StackStatus"] == "DELETE_COMPLETE" else found


def parameters_of(stage: str) -> dict[str, str] | None:
    """None until a deploy has succeeded. Raises UserError while CloudFormation would take no change."""
    if not (found := describe(stage)) or (status := found["StackStatus"]) in _NEVER_MADE:
        return None
    name = stack_name(stage)
    if status.endswith("_IN_PROGRESS"):
        raise UserError(f"CloudFormation is still at work on {name} ({status}). Run this again when it is done.")
    command = _WAY_OUT.get(status)
    if command:
        raise UserError(
            f"{name} is in {status}. Its events in the CloudFormation console say why. Fix that, "
            f"and run `aws cloudformation {command} --stack-name {name}`."
        )
    return {each["ParameterKey"]: each["ParameterValue"] for each in found.get("Parameters", ())}


def retained(stage: str, account: str, region: str) -> dict[str, str]:
    """The parameters that put a new stack onto what an earlier one left behind."""
    name, secret = stack_name(stage), f"pricedawn/{stage}/PRICEDAWN_LINK_SECRET"
    kept_secret = _found(lambda: client("secretsmanager").describe_secret(SecretId=secret))
    if kept_secret.get("DeletedDate"):
        raise UserError(
            f"The secret {secret} awaits deletion, and until then can be neither read nor made anew. "
            f"Run `aws secretsmanager restore-secret --secret-id {secret}`."
        )
    left = {
        "UseRetainedTable": bool(_found(lambda: client("dynamodb").describe_table(TableName=name))),
        "UseRetainedBucket": bucket_exists(f"{name}-{account}-{region}", account),
        "UseRetainedSecret": bool(kept_secret),
    }
    return {parameter: "yes" if is_left else "no" for parameter, is_left in left.items()}


def apply(stage: str, template: str, parameters: Mapping[str, str], *, is_new: bool) -> None:
    name, api, declared = stack_name(stage), client("cloudformation"), json.loads(template)["Parameters"]
    with reaching("CloudFormation"):
        if is_new and describe(stage):
            step("Removing the stack that an earlier attempt left empty")
            api.delete_stack(StackName=name)
            _settle(stage)
        change = api.create_change_set(
            StackName=name,
            ChangeSetName=f"deploy-{uuid.uuid4().hex}",
            ChangeSetType="CREATE" if is_new else "UPDATE",
            TemplateBody=template,
            Parameters=[{"ParameterKey": k, "ParameterValue": v} for k, v in parameters.items() if k in declared],
            Capabilities=["CAPABILITY_IAM", "CAPABILITY_AUTO_EXPAND"],
        )["Id"]
        while (plan := api.describe_change_set(ChangeSetName=change))["Status"] not in ("CREATE_COMPLETE", "FAILED"):
            time.sleep(_POLL_SECONDS)
        if plan["Status"] == "FAILED":
            if not any(text in plan.get("StatusReason", "") for text in _NOTHING_CHANGED):
                raise UserError(f"CloudFormation refused the template: {plan.get('StatusReason')}")
            api.delete_change_set(ChangeSetName=change)
            return
        # Or a first deploy that fails would leave a half-made table and bucket, for the next to take as retained.
        api.execute_change_set(ChangeSetName=change, RetainExceptOnCreate=is_new)
        status = _settle(stage)
        if status not in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
            raise UserError(f"The deploy failed, and the stack is in {status}.\n{_causes(name)}")


def _settle(stage: str) -> str:
    while True:
        time.sleep(_POLL_SECONDS)  # first, since the status takes a moment to leave its last value
        status: str = found["StackStatus"] if (found := describe(stage)) else "DELETE_COMPLETE"
        if not status.endswith("_IN_PROGRESS"):
            return status


def _causes(name: str) -> str:
    causes = []
    pages = client("cloudformation").get_paginator("describe_stack_events").paginate(StackName=name)
    for event in pages.search("StackEvents[]"):  # the latest first
        reason = event.get("ResourceStatusReason", "")
        if reason == "User Initiated":
            break
        if event["ResourceStatus"].endswith("_FAILED") and "cancelled" not in reason:
            causes.append(f"  {event['LogicalResourceId']}: {reason}")
    return "\n".join(reversed(causes))


def _found(ask: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    with reaching("Looking for retained data"):
        try:
            return ask()
        except ClientError as error:
            if code_of(error) == "ResourceNotFoundException":
                return {}
            raise

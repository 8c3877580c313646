"""What IAM would say to a call, by the roles in the template."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from tests.support.cloud.emulator import ACCOUNT, NAME, REGION, STAGE, template

CATALOG_BUCKET = "aurora-exports"
_VALUES = {
    "AWS::Partition": "aws",
    "AWS::Region": REGION,
    "AWS::AccountId": ACCOUNT,
    "Stage": STAGE,
    "CatalogBucket": CATALOG_BUCKET,
    "MailSet": NAME,
}
_CONDITIONS = {"HasCatalogBucket": True, "HasSubnets": False}
_S3_ACTIONS = {"HeadObject": "GetObject", "ListObjectsV2": "ListBucket"}


@dataclass(frozen=True)
class Need:
    action: str
    resource: str
    partition: str | None = None  # of the DynamoDB items
    code_of: str | None = None  # the function whose code calls, when it is not Lambda itself


def needs_of(service, operation, params):
    """A service that is not named here is one that no role allows."""

    def arn(rest):
        return f"arn:aws:{service}:{REGION}:{ACCOUNT}:{rest}"

    action = f"{service}:{operation}"
    match service:
        case "s3":
            place = "/".join(filter(None, (params["Bucket"], params.get("Key"))))
            return [Need(f"s3:{_S3_ACTIONS.get(operation, operation)}", f"arn:aws:s3:::{place}")]
        case "dynamodb":
            table = params.get("TableName") or next(iter(params["RequestItems"]))
            index = f"/index/{params['IndexName']}" if "IndexName" in params else ""
            return [Need(action, arn(f"table/{table}{index}"), _partition(params))]
        case "sqs":
            return [Need(action, arn(params["QueueUrl"].rpartition("/")[2]))]
        case "lambda":
            return [Need(action, arn(f"function:{params['FunctionName']}"))]
        case "secretsmanager":
            return [Need(action, arn(f"secret:{params['SecretId']}-Ab12Cd"))]
        case "sesv2":
            used = ("identity/aurora.example", f"configuration-set/{params['ConfigurationSetName']}")
            return [Need(f"ses:{operation}", f"arn:aws:ses:{REGION}:{ACCOUNT}:{each}") for each in used]
    return [Need(action, "unknown")]


def allows(function, need):
    effects = {statement["Effect"] for statement in statements(function) if _applies(statement, need)}
    return effects == {"Allow"}


def statements(function):
    policies = template()["Resources"][f"{function.title()}Role"]["Properties"]["Policies"]
    return [each for policy in policies for each in _resolved(policy["PolicyDocument"]["Statement"]) if each]


def listed(value):
    return value if isinstance(value, list) else [value]


def _applies(statement, need):
    assert statement.keys() <= {"Effect", "Action", "Resource", "Condition"}
    asked = [(need.action, statement["Action"]), (need.resource, statement["Resource"])]
    facts = {"dynamodb:LeadingKeys": need.partition or "", "lambda:SourceFunctionArn": need.code_of or ""}
    for operator, tests in statement.get("Condition", {}).items():
        assert operator in ("ForAllValues:StringLike", "ArnEquals")
        asked += [(facts[key], patterns) for key, patterns in tests.items()]
    return all(any(fnmatchcase(value, pattern) for pattern in listed(patterns)) for value, patterns in asked)


def _partition(params):
    if item := params.get("Key") or params.get("Item"):
        return item["pk"]["S"]
    return params.get("ExpressionAttributeValues", {}).get(":0", {}).get("S")


def _resolved(value):
    match value:
        case {"Fn::Sub": text}:
            return re.sub(r"\$\{(.+?)\}", lambda found: _VALUES[found[1]], text)
        case {"Fn::If": [condition, yes, no]}:
            return _resolved(yes if _CONDITIONS[condition] else no)
        case {"Ref": "AWS::NoValue"}:
            return None
        case {"Fn::GetAtt": [name, "Arn"]}:
            properties = _resolved(template()["Resources"][name]["Properties"].get("QueueName", name))
            return f"arn:aws:sqs:{REGION}:{ACCOUNT}:{properties}"
        case dict():
            return {key: _resolved(each) for key, each in value.items()}
        case list():
            return list(map(_resolved, value))
    return value

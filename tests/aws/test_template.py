"""The template as `chalice package` writes it, here without the libraries."""

import json
import re
import subprocess
import sys
import zipfile

import pytest

from infrastructure.release.package import LAMBDA_PYTHON
from infrastructure.release.template import ROOT, TEMPLATE, ZIP, chalice_package, functions, lay_out, read_template
from tests.support.cloud.emulator import ACCOUNT, NAME, REGION
from tests.support.cloud.roles import Need, allows, listed, statements
from tests.support.command import environment

FUNCTIONS = ("dispatcher", "fetcher", "worker", "morning", "web")
TABLE = f"arn:aws:dynamodb:{REGION}:{ACCOUNT}:table/{NAME}"
BUCKET = f"arn:aws:s3:::{NAME}-{ACCOUNT}-{REGION}"
SECRETS = f"arn:aws:secretsmanager:{REGION}:{ACCOUNT}:secret:pricedawn/test"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    lay_out(folder / "project")
    (folder / "project/chalicelib/pricedawn/__init__.py").chmod(0o600)  # as under a strict umask
    chalice_package(folder / "project", folder / "out", LAMBDA_PYTHON)
    return folder / "out"


def resources(out, kind):
    return [each for each in read_template(out)["Resources"].values() if each["Type"] == kind]


def test_cfn_lint_passes(out):
    command = [sys.executable, "-c", "from cfnlint.runner import main; main()", "--regions", REGION, "-t"]
    done = subprocess.run([*command, out / TEMPLATE], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr


def test_cloudformation_takes_it_in_one_request(out):
    assert len(json.dumps(read_template(out))) < 51_200 - 1000  # the code's addresses are still to come


def test_each_function_has_its_own_role_and_no_deploy_sets_a_concurrency(out):
    found = functions(read_template(out))
    assert {name: each["Role"] for name, each in found.items()} == {
        name.title(): {"Fn::GetAtt": [f"{name.title()}Role", "Arn"]} for name in FUNCTIONS
    }
    assert "ReservedConcurrentExecutions" not in (out / TEMPLATE).read_text()
    assert "set-in-infrastructure" not in (out / TEMPLATE).read_text()


def test_all_that_holds_data_outlives_the_stack(out):
    for kind in ("AWS::DynamoDB::Table", "AWS::S3::Bucket", "AWS::SecretsManager::Secret"):
        assert {(it["DeletionPolicy"], it["UpdateReplacePolicy"]) for it in resources(out, kind)} == {("Retain",) * 2}


def test_a_message_that_is_only_throttled_expires_before_it_is_a_dead_letter(out):
    queues = [each["Properties"] for each in resources(out, "AWS::SQS::Queue") if "RedrivePolicy" in each["Properties"]]
    assert len(queues) == 3
    for queue in queues:
        assert queue["MessageRetentionPeriod"] < queue["VisibilityTimeout"] * queue["RedrivePolicy"]["maxReceiveCount"]


def test_every_alarm_tells_the_topic_and_names_its_step_in_the_runbook(out):
    headings = re.findall(r"^## (.+)", (ROOT / "docs/runbook.md").read_text(encoding="utf-8"), re.MULTILINE)
    alarms = [alarm["Properties"] for alarm in resources(out, "AWS::CloudWatch::Alarm")]
    assert {alarm["AlarmDescription"].partition("docs/runbook.md#")[2] for alarm in alarms} <= {
        heading.lower().replace(" ", "-") for heading in headings
    }
    assert {json.dumps(alarm["AlarmActions"]) for alarm in alarms} == {'[{"Ref": "AlarmTopic"}]'}


def test_the_dashboard_is_json(out):
    (dashboard,) = resources(out, "AWS::CloudWatch::Dashboard")
    titles = [
        it["properties"]["title"] for it in json.loads(dashboard["Properties"]["DashboardBody"]["Fn::Sub"])["widgets"]
    ]
    assert {"Pages read today", "Refusals (429) today", "Queue depth"} <= set(titles)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_no_role_has_a_wildcard_action_scans_or_changes_the_settings(function):
    granted = [each["Action"] for each in statements(function) if each["Effect"] == "Allow"]
    assert not any("*" in action for each in granted for action in listed(each))
    assert not allows(function, Need("dynamodb:Scan", TABLE, "site#control"))
    assert not allows(function, Need("s3:PutObject", f"{BUCKET}/pricedawn.toml"))
    assert allows(function, Need("s3:GetObject", f"{BUCKET}/pricedawn.toml"))


@pytest.mark.parametrize(
    ("function", "need"),
    [
        ("dispatcher", Need("dynamodb:Query", TABLE, "offer#lila")),
        ("fetcher", Need("secretsmanager:GetSecretValue", f"{SECRETS}/PRICEDAWN_LINK_SECRET-Ab12Cd")),
        ("fetcher", Need("s3:PutObject", f"{BUCKET}/reports/2030-03-04/report.html")),
        ("fetcher", Need("sqs:SendMessage", f"arn:aws:sqs:{REGION}:{ACCOUNT}:{NAME}-crawl")),
        ("web", Need("secretsmanager:GetSecretValue", f"{SECRETS}/GEMINI_API_KEY-Ab12Cd")),
        ("fetcher", Need("secretsmanager:GetSecretValue", f"{SECRETS}/SHOP_WRITE_KEY-Ab12Cd")),
        ("web", Need("secretsmanager:GetSecretValue", f"{SECRETS}/SHOP_WRITE_KEY-Ab12Cd")),
    ],
)
def test_a_role_refuses_what_is_another_functions_business(function, need):
    assert not allows(function, need)


def test_lambda_can_remove_its_network_interfaces_once_the_subnets_are_gone_but_the_fetchers_code_cannot():
    fetcher = f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:{NAME}-fetcher"
    assert allows("fetcher", Need("ec2:DeleteNetworkInterface", "eni-1"))
    assert not allows("fetcher", Need("ec2:DeleteNetworkInterface", "eni-1", code_of=fetcher))


def test_lambdas_own_user_can_read_every_file_of_the_zip(out):
    with zipfile.ZipFile(out / ZIP) as opened:
        assert not [entry.filename for entry in opened.infolist() if not entry.external_attr >> 16 & 0o004]


def test_a_plain_chalice_deploy_refuses_and_names_the_script(out):
    command = [sys.executable, "-c", "import sys, chalice.cli; sys.exit(chalice.cli.main())", "deploy"]
    done = subprocess.run(command, cwd=out.parent / "project", capture_output=True, text=True)
    assert done.returncode
    assert "scripts/deploy" in done.stderr


@pytest.mark.parametrize("function", ["dispatcher", "fetcher"])
def test_the_functions_that_start_often_import_nothing_of_matching_or_reports(function):
    absent = "sys.modules['OpenSSL'] = None"  # botocore loads it where it finds it, and the zip has none
    code = f"import sys; {absent}; import pricedawn.aws.{function}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], env=environment(), text=True).split())
    assert not loaded & {"numpy", "jinja2", "openpyxl", "xlsxwriter", "rapidfuzz", "cryptography", "rich", "typer"}

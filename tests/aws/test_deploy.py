"""What `scripts/deploy` says first. `scripts/rehearse` runs the rest of it."""

import pytest
from botocore.client import BaseClient
from botocore.exceptions import NoCredentialsError

from infrastructure.release import cloudformation, deploy
from pricedawn.language.errors import UserError
from tests.support.builders import settings_text
from tests.support.cloud.stage import refusal

REPORT = '[report]\nsender = "bot@aurora.example"\nto = "prices@elsewhere.example"\n'


@pytest.fixture
def check(tmp_path, monkeypatch):
    """The account is a mock of the few answers that the checks read."""

    def run(verified=(), production=False, credentials=True, options=(), throttles=0, dkim=(), **answers):
        refusals = iter(range(throttles))

        def answer(_, operation, params):
            if not credentials:
                raise NoCredentialsError
            if operation == "GetEmailIdentity" and next(refusals, None) is not None:
                raise refusal("TooManyRequestsException")
            if operation == "GetEmailIdentity" and params["EmailIdentity"] in verified:
                return {"VerifiedForSendingStatus": True, "DkimAttributes": dict(dkim)}
            known = {"GetCallerIdentity": {"Account": "1" * 12}, "GetAccount": {"ProductionAccessEnabled": production}}
            known |= answers
            absent = {"DescribeStacks": "does not exist", "HeadBucket": "404", "GetEmailIdentity": "NotFoundException"}
            if operation not in known:
                assert operation.startswith(("Describe", "Head", "Get"))
                raise refusal(absent.get(operation, "ResourceNotFoundException"))
            return known[operation]

        monkeypatch.setattr(BaseClient, "_make_api_call", answer)
        deploy.main(["prod", "-C", str(tmp_path), *options])

    (tmp_path / "pricedawn.toml").write_text(settings_text(more=REPORT))
    (tmp_path / "catalog.csv").write_text("sku,title,price\nA,Bruma,9000\n")
    return run


def test_it_says_when_there_are_no_credentials(check):
    with pytest.raises(UserError, match="no AWS credentials"):
        check(credentials=False)


def test_it_names_all_that_is_missing_at_once_and_makes_nothing(check, tmp_path):
    (tmp_path / "catalog.csv").unlink()
    with pytest.raises(UserError) as refused:
        check(options=["--subnets", "subnet-1"])
    for missing in ("bot@aurora.example is not verified", "sandbox", "catalog.csv", "--security-groups"):
        assert missing in str(refused.value)


def test_a_verified_domain_out_of_the_sandbox_is_enough(check, capsys):
    check(verified=["aurora.example"], production=True, options=["--check"])
    assert "Nothing is missing." in capsys.readouterr().err


def test_it_notes_that_shops_would_have_nobody_to_write_to(check, capsys):
    check(verified=["aurora.example"], production=True, options=["--check"])
    assert "no `contact`" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("verified", "status", "signing", "warns"),
    [
        ("aurora.example", "SUCCESS", True, False),
        ("aurora.example", "PENDING", True, True),
        ("aurora.example", "SUCCESS", False, True),
        ("bot@aurora.example", "NOT_STARTED", False, True),
    ],
)
def test_it_warns_of_a_domain_without_dkim_and_goes_on(check, capsys, verified, status, signing, warns):
    dkim = {"Status": status, "SigningEnabled": signing}
    check(verified=[verified], production=True, options=["--check"], dkim=dkim)
    said = capsys.readouterr().err
    assert ("no working DKIM for aurora.example" in said, "Nothing is missing." in said) == (warns, True)


@pytest.mark.parametrize(("country", "warns"), [("ES", True), ("US", False)])
def test_it_notes_a_region_outside_the_shops_country(check, capsys, tmp_path, country, warns):
    settings = settings_text(more=REPORT).replace("[shop]", f'[shop]\ncountry = "{country}"')
    (tmp_path / "pricedawn.toml").write_text(settings)
    check(verified=["aurora.example"], production=True, options=["--check"])
    assert ("visitor from abroad" in capsys.readouterr().err) == warns


def test_it_waits_when_ses_throttles_its_questions(check, capsys):
    check(verified=["aurora.example"], production=True, options=["--check"], throttles=1)
    assert "Nothing is missing." in capsys.readouterr().err


def test_it_names_each_bad_option_and_a_broken_catalogue_before_the_build(check, tmp_path):
    (tmp_path / "catalog.csv").write_text("<html>Please log in</html>")
    bad = {
        "--alarm-email": "nobody",
        "--fetcher-memory": "1G",
        "--subnets": "vpc-1",
        "--security-groups": "default",
        "--catalog-bucket": "s3://exports",
        "--log-days": "10",
    }
    with pytest.raises(UserError) as refused:
        check(verified=["aurora.example"], production=True, options=[*map("=".join, bad.items()), "--check"])
    for missing in ("catalog.csv", *(f'{flag} is "{value}"' for flag, value in bad.items())):
        assert missing in str(refused.value)


def test_sound_options_pass(check):
    network = ["--subnets", "subnet-0a1, subnet-b2", "--security-groups", "sg-c3"]
    others = ["--fetcher-memory", "1024", "--log-days", "14", "--catalog-bucket", "my.exports", "--alarm-email", ""]
    check(verified=["aurora.example"], production=True, options=[*network, *others, "--check"])


@pytest.mark.parametrize(
    ("status", "advice"),
    [
        ("CREATE_IN_PROGRESS", "when it is done"),
        ("UPDATE_ROLLBACK_FAILED", "continue-update-rollback"),
        ("DELETE_FAILED", "delete-stack"),
    ],
)
def test_it_says_what_to_do_with_a_stack_that_takes_no_change(check, status, advice):
    with pytest.raises(UserError, match=advice):
        check(DescribeStacks={"Stacks": [{"StackStatus": status}]})


def test_it_builds_no_stack_on_a_link_secret_that_awaits_deletion(check):
    with pytest.raises(UserError, match="restore-secret"):
        check(DescribeSecret={"DeletedDate": "2030-03-04"})


def test_a_first_deploy_that_fails_retains_nothing_half_made_and_says_why(monkeypatch):
    asked = {}
    failure = {"LogicalResourceId": "WebRole", "ResourceStatus": "CREATE_FAILED", "ResourceStatusReason": "Denied"}

    def answer(_, operation, params):
        asked[operation] = params
        if operation == "DescribeStacks" and "ExecuteChangeSet" not in asked:
            raise refusal("does not exist")
        return {
            "CreateChangeSet": {"Id": "change"},
            "DescribeChangeSet": {"Status": "CREATE_COMPLETE"},
            "DescribeStacks": {"Stacks": [{"StackStatus": "ROLLBACK_COMPLETE"}]},
            "DescribeStackEvents": {"StackEvents": [failure]},
        }.get(operation)

    monkeypatch.setattr(BaseClient, "_make_api_call", answer)
    monkeypatch.setattr(cloudformation, "_POLL_SECONDS", 0)
    with pytest.raises(UserError, match="WebRole: Denied"):
        cloudformation.apply("prod", '{"Parameters": {}}', {}, is_new=True)
    assert asked["ExecuteChangeSet"]["RetainExceptOnCreate"] is True

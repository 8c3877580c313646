"""What `scripts/deploy` says first. `scripts/rehearse` runs the rest of it."""

import pytest
from botocore.client import BaseClient
from botocore.exceptions import NoCredentialsError

from infrastructure.release import deploy
from pricedawn.model.errors import UserError
from tests.support.builders import settings_text
from tests.support.cloud.stage import refusal

REPORT = '[report]\nsender = "bot@aurora.example"\nto = "prices@elsewhere.example"\n'


@pytest.fixture
def check(tmp_path, monkeypatch):
    """The account is a mock of the few answers that the checks read."""

    def run(verified=(), production=False, credentials=True, options=()):
        def answer(_, operation, params):
            if not credentials:
                raise NoCredentialsError
            if operation == "GetEmailIdentity" and params["EmailIdentity"] in verified:
                return {"VerifiedForSendingStatus": True}
            known = {"GetCallerIdentity": {"Account": "1" * 12}, "GetAccount": {"ProductionAccessEnabled": production}}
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

"""A bucket of every package that was deployed, so that going back needs no build."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from botocore.exceptions import ClientError

from infrastructure.release.template import ZIP, functions, read_template
from pricedawn.aws.bucket import Bucket
from pricedawn.aws.clients import client, code_of, reaching
from pricedawn.language.errors import UserError


@dataclass(frozen=True)
class Releases:
    bucket: Bucket
    account: str
    region: str

    def add(self, package: Path) -> str:
        self._make_bucket()
        code, template = (package / ZIP).read_bytes(), read_template(package)
        code_name = f"code/{hashlib.sha256(code).hexdigest()}.zip"
        if self.bucket.size(code_name) is None:
            self.bucket.write(code_name, code)
        for function in functions(template).values():
            function["CodeUri"] = self.bucket.locate(code_name)
        name = f"{datetime.now(UTC):%Y%m%d-%H%M%S}"
        self.bucket.write(_template_of(name), json.dumps(template).encode())
        return name

    def names(self) -> list[str]:
        found = self.bucket.names("releases") if bucket_exists(self.bucket.name, self.account) else []
        return [Path(name).stem for name in found]

    def template(self, name: str) -> str:
        known = self.names()
        if name not in known:
            raise UserError(f'No release is called "{name}". The latest are: {", ".join(known[-5:]) or "none"}.')
        return (self.bucket.read(_template_of(name)) or b"").decode()

    def _make_bucket(self) -> None:
        """S3 makes it private and encrypted."""
        if not bucket_exists(self.bucket.name, self.account):
            where = {"CreateBucketConfiguration": {"LocationConstraint": self.region}}
            with reaching(self.bucket.name):
                client("s3").create_bucket(Bucket=self.bucket.name, **({} if self.region == "us-east-1" else where))


def bucket_exists(name: str, account: str) -> bool:
    """One of this name in another account raises."""
    with reaching(f"The bucket {name}"):
        try:
            client("s3").head_bucket(Bucket=name, ExpectedBucketOwner=account)
        except ClientError as error:
            if code_of(error) in ("404", "NoSuchBucket"):
                return False
            raise
    return True


def _template_of(name: str) -> str:
    return f"releases/{name}.json"

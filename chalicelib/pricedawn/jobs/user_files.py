"""The bytes of a file that the settings name: in the working folder or bucket, in S3, or at a URL."""

import hashlib
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from pricedawn.formats.table.rows import MAX_BYTES
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.services import ask, without_secrets
from pricedawn.language.errors import UserError
from pricedawn.model.address import digest
from pricedawn.store import file_names

DOWNLOAD_LASTS = timedelta(hours=6)  # so that a night asks once, and its morning once more
FAILURE_LASTS = timedelta(minutes=15)


@dataclass(frozen=True)
class UserFile:
    name: str  # for people
    content: bytes = field(repr=False)
    updated_at: datetime | None

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


@dataclass(frozen=True)
class _Download:
    asked_at: datetime
    source: UserFile | None = None
    etag: str | None = None
    failure: str | None = None


def read_user_file(context: Context, address: str, *, fresh: bool = False) -> UserFile:
    """Raises UserError. `fresh` asks a URL again even if it was asked a moment ago."""
    if address.lower().startswith(("http://", "https://")):
        return _from_url(context, address, fresh)
    if address.startswith("s3://"):
        return _from_s3(address)
    try:
        content = context.files.read(address)
    except OSError as error:  # a folder, or a file that a spreadsheet has locked
        raise UserError(f"{context.files.locate(address)}: {error.strerror}.") from None
    if content is None:
        raise UserError(f"{context.files.locate(address)}: no such file.")
    return UserFile(address, content, context.files.modified_at(address))


def _from_url(context: Context, url: str, fresh: bool) -> UserFile:
    kept, now = KeptFile(context.files, file_names.download(digest(url)), _Download), context.clock.now()
    last = kept.read()
    if (
        fresh
        or not last
        or not timedelta() <= now - last.asked_at < (FAILURE_LASTS if last.failure else DOWNLOAD_LASTS)
    ):
        try:
            last = kept.write(_download(context, url, last))
        except UserError as error:
            last = kept.write(_Download(now, failure=str(error)))
    if not last.source:
        raise UserError(last.failure or url)
    return last.source


def _download(context: Context, url: str, last: _Download | None) -> _Download:
    now, name = context.clock.now(), without_secrets(url)
    headers = {"If-None-Match": last.etag} if last and last.etag else {}
    answer = ask(context, url, headers=headers, max_bytes=MAX_BYTES, max_seconds=180)
    if answer.status == 304 and last:
        return replace(last, asked_at=now)
    if answer.status != 200:
        raise UserError(f"{name}: the server answered {answer.status}.")
    changed_at = _last_modified(answer.headers.get("Last-Modified"))
    return _Download(now, UserFile(name, answer.body, changed_at or now), answer.headers.get("ETag"))


def _last_modified(header: str | None) -> datetime | None:
    try:
        instant = parsedate_to_datetime(header or "")
    except ValueError:
        return None
    return instant.replace(tzinfo=instant.tzinfo or UTC)


def _from_s3(address: str) -> UserFile:
    try:
        import boto3
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        raise UserError(f'{address}: reading from S3 needs `pip install "pricedawn[aws]"`.') from None
    bucket, _, key = address.removeprefix("s3://").partition("/")
    try:
        found = boto3.Session().client("s3").get_object(Bucket=bucket, Key=key)
        return UserFile(address, found["Body"].read(MAX_BYTES + 1), found["LastModified"].astimezone(UTC))
    except (BotoCoreError, ClientError) as error:
        raise UserError(f"{address}: {str(error).rstrip('.')}.") from None

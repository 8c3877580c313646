"""The bytes of a file that the settings name: in the working folder or bucket, in S3, or at a URL."""

import hashlib
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from pathlib import Path

from pricedawn.formats.table.rows import MAX_BYTES
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.services import ask, without_secrets
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.address import digest
from pricedawn.model.file_address import AddressKind, FileAddress
from pricedawn.store import file_names

DOWNLOAD_LASTS = timedelta(hours=6)  # so that a night asks once, and its morning once more
FAILURE_LASTS = timedelta(minutes=15)
_MAX_DOWNLOAD_SECONDS = 180


@dataclass(frozen=True)
class UserFile:
    name: str  # as messages give it
    content: bytes = field(repr=False)
    updated_at: datetime | None

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


@dataclass(frozen=True)
class _Download:
    """What a URL last gave: a file, or a failure."""

    asked_at: datetime
    source: UserFile | None = None
    etag: str | None = None
    failure: StoredProblem | None = None

    def is_recent(self, now: datetime) -> bool:
        """Tell whether it is too soon to ask again. A date in the future is not believed."""
        if now < self.asked_at:
            return False
        if self.failure:
            return now - self.asked_at < FAILURE_LASTS
        return now - self.asked_at < DOWNLOAD_LASTS


def read_user_file(context: Context, address: str, *, fresh: bool = False) -> UserFile:
    """Get the file at an address. `fresh` asks a URL again even if it was asked a moment ago. Raises UserError."""
    parsed = FileAddress.of(address)
    if parsed.kind is AddressKind.URL:
        return _from_url(context, address, fresh=fresh)
    if parsed.kind is AddressKind.S3:
        return _from_s3(address)
    return _from_own_files(context, address)


def read_named_file(path: Path) -> bytes:
    """Read a table that a command was given. Raises UserError, before reading, if it is too large."""
    refuse_if_too_large(str(path), path.stat().st_size)
    return path.read_bytes()


def refuse_if_too_large(name: str, size: int | None) -> None:
    """Raise UserError for a file past the limit. Ask before reading it, since it may not fit in memory."""
    if size is not None and size > MAX_BYTES:
        raise UserError(in_file(name, Problem.of("file.too_large", megabytes=MAX_BYTES // 10**6)))


def _from_own_files(context: Context, name: str) -> UserFile:
    try:
        refuse_if_too_large(name, context.files.size(name))
        content = context.files.read(name)
    except OSError as error:
        raise UserError(in_file(context.files.locate(name), _why_unreadable(error))) from None
    if content is None:
        raise UserError(in_file(context.files.locate(name), Problem.of("file.missing")))
    return UserFile(name, content, context.files.modified_at(name))


def _why_unreadable(error: OSError) -> Problem:
    if isinstance(error, IsADirectoryError):
        return Problem.of("file.is_folder")
    if isinstance(error, PermissionError):
        return Problem.of("file.locked")
    return Problem.of("file.unreadable", detail=error.strerror)


def _from_url(context: Context, url: str, *, fresh: bool) -> UserFile:
    kept = KeptFile(context.files, file_names.download(digest(url)), _Download)
    now = context.clock.now()
    download = kept.read()
    if fresh or not download or not download.is_recent(now):
        try:
            download = _download(context, url, download)
        except UserError as error:
            download = _Download(now, failure=error.problem)
        kept.write(download)
    if not download.source:
        raise UserError(download.failure or without_secrets(url))
    return download.source


def _download(context: Context, url: str, previous: _Download | None) -> _Download:
    now = context.clock.now()
    name = without_secrets(url)
    headers = {}
    if previous and previous.etag:
        headers["If-None-Match"] = previous.etag
    answer = ask(context, url, headers=headers, max_bytes=MAX_BYTES, max_seconds=_MAX_DOWNLOAD_SECONDS)
    if answer.status == HTTPStatus.NOT_MODIFIED and previous:
        return replace(previous, asked_at=now)
    if answer.status != HTTPStatus.OK:
        raise UserError(in_file(name, Problem.of("file.server_answered", status=answer.status)))
    updated_at = _parse_http_date(answer.headers.get("Last-Modified")) or now
    return _Download(now, UserFile(name, answer.body, updated_at), answer.headers.get("ETag"))


def _parse_http_date(header: str | None) -> datetime | None:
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
        raise UserError(in_file(address, Problem.of("file.needs_aws_extra"))) from None
    bucket, _, key = FileAddress.of(address).target.partition("/")
    try:
        found = boto3.Session().client("s3").get_object(Bucket=bucket, Key=key)
        with closing(found["Body"]) as body:
            refuse_if_too_large(address, found.get("ContentLength"))
            content = body.read(MAX_BYTES + 1)
    except ClientError as error:
        code = error.response.get("Error", {}).get("Code")
        raise UserError(in_file(address, Problem.of("file.s3_failed", error=code))) from None
    except BotoCoreError as error:
        raise UserError(in_file(address, Problem.of("file.s3_failed", error=type(error).__name__))) from None
    return UserFile(address, content, found["LastModified"].astimezone(UTC))

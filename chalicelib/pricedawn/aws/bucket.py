"""Files in the stack's bucket."""

import mimetypes
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

from botocore.exceptions import ClientError

from pricedawn.aws.clients import client, code_of, reaching

_LINK_SECONDS = 60
_CHANGED_AT = "changed-at"  # a key in an object's metadata
_OUTSIDE_THE_FOLDER = re.compile(r"^(?:/|\.\./|~/)+")


@dataclass(frozen=True)
class Bucket:
    """The `Files` of a stack."""

    name: str

    def read(self, name: str) -> bytes | None:
        with reaching(self.locate(name)):
            found = self._ask_if_there(client("s3").get_object, name)
            if found is None:
                return None
            return bytes(found["Body"].read())

    def read_range(self, name: str, start: int, length: int) -> bytes | None:
        get_range = partial(client("s3").get_object, Range=f"bytes={start}-{start + length - 1}")
        with reaching(self.locate(name)):
            try:
                found = self._ask_if_there(get_range, name)
            except ClientError as error:
                if code_of(error) == "InvalidRange":  # the file ends before `start`
                    return b""
                raise
            return None if found is None else bytes(found["Body"].read())

    def write(self, name: str, content: bytes, changed_at: datetime | None = None) -> None:
        """Replace the file. With `changed_at`, a file that was old before its upload stays old."""
        content_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
        metadata = {}
        if changed_at:
            metadata[_CHANGED_AT] = changed_at.isoformat()
        with reaching(self.locate(name)):
            client("s3").put_object(
                Bucket=self.name, Key=key_of(name), Body=content, ContentType=content_type, Metadata=metadata
            )

    def delete(self, name: str) -> None:
        with reaching(self.locate(name)):
            client("s3").delete_object(Bucket=self.name, Key=key_of(name))

    def modified_at(self, name: str) -> datetime | None:
        """Give the `changed_at` that the file was written with, or else the time of its upload."""
        head = self._head(name)
        if head is None:
            return None
        with suppress(KeyError, ValueError):
            return datetime.fromisoformat(head["Metadata"][_CHANGED_AT]).astimezone(UTC)
        written_at: datetime = head["LastModified"]
        return written_at.astimezone(UTC)

    def size(self, name: str) -> int | None:
        head = self._head(name)
        if head is None:
            return None
        return int(head["ContentLength"])

    def version(self, name: str) -> str | None:
        head = self._head(name)
        if head is None:
            return None
        return str(head["ETag"])

    def names(self, folder: str) -> list[str]:
        prefix = f"{key_of(folder)}/".removeprefix("./")
        with reaching(self.locate(folder)):
            pages = client("s3").get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=prefix)
            keys = [entry["Key"] for page in pages for entry in page.get("Contents", ())]
        file_keys = [key for key in keys if not key.endswith("/")]  # the console makes an empty object for a folder
        return sorted(f"{folder.rstrip('/')}/{key.removeprefix(prefix)}" for key in file_keys)

    def locate(self, name: str) -> str:
        return f"s3://{self.name}/{key_of(name)}"

    def brief_link(self, name: str, **answer_with: str) -> str:
        """Sign a link that lasts a minute. It is for a redirect, not an email: it dies with the role's session."""
        asked = {"Bucket": self.name, "Key": key_of(name), **answer_with}
        return str(client("s3").generate_presigned_url("get_object", asked, ExpiresIn=_LINK_SECONDS))

    def _head(self, name: str) -> Any:
        with reaching(self.locate(name)):
            return self._ask_if_there(client("s3").head_object, name)

    def _ask_if_there(self, operation: Callable[..., Any], name: str) -> Any:
        """Give S3's answer about the file, or None when there is no such file."""
        try:
            return operation(Bucket=self.name, Key=key_of(name))
        except ClientError as error:
            if code_of(error) in ("NoSuchKey", "404"):
                return None
            raise


def key_of(name: str) -> str:
    """Turn a file's name into its key. A laptop's settings may say "./catalog.csv" or "../out/catalog.csv"."""
    path = posixpath.normpath(name.replace("\\", "/"))
    return _OUTSIDE_THE_FOLDER.sub("", path)

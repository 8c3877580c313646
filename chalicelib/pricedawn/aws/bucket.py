"""Files in the stack's bucket."""

import mimetypes
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from botocore.exceptions import ClientError

from pricedawn.aws.clients import client, code_of, reaching

_LINK_SECONDS = 60
_CHANGED_AT = "changed-at"


@dataclass(frozen=True)
class Bucket:
    name: str

    def read(self, name: str) -> bytes | None:
        with reaching(self.locate(name)):
            found = self._ask("get_object", name)
            return bytes(found["Body"].read()) if found else None

    def write(self, name: str, content: bytes, changed_at: datetime | None = None) -> None:
        """With `changed_at`, a file that was old before its upload stays old."""
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        notes = {_CHANGED_AT: changed_at.isoformat()} if changed_at else {}
        with reaching(self.locate(name)):
            client("s3").put_object(Bucket=self.name, Key=key_of(name), Body=content, ContentType=kind, Metadata=notes)

    def delete(self, name: str) -> None:
        with reaching(self.locate(name)):
            client("s3").delete_object(Bucket=self.name, Key=key_of(name))

    def modified_at(self, name: str) -> datetime | None:
        with reaching(self.locate(name)):
            found = self._ask("head_object", name)
        if not found:
            return None
        with suppress(KeyError, ValueError):
            return datetime.fromisoformat(found["Metadata"][_CHANGED_AT]).astimezone(UTC)
        written_at: datetime = found["LastModified"]
        return written_at.astimezone(UTC)

    def size(self, name: str) -> int | None:
        with reaching(self.locate(name)):
            found = self._ask("head_object", name)
        return found["ContentLength"] if found else None

    def names(self, folder: str) -> list[str]:
        prefix = f"{key_of(folder)}/".removeprefix("./")
        with reaching(self.locate(folder)):
            pages = client("s3").get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=prefix)
            keys = [entry["Key"] for page in pages for entry in page.get("Contents", ())]
        return sorted(f"{folder.rstrip('/')}/{key.removeprefix(prefix)}" for key in keys if not key.endswith("/"))

    def locate(self, name: str) -> str:
        return f"s3://{self.name}/{key_of(name)}"

    def brief_link(self, name: str, **answer_with: str) -> str:
        """For a redirect only: it dies with the role's session, so it is no link for an email."""
        asked = {"Bucket": self.name, "Key": key_of(name), **answer_with}
        return str(client("s3").generate_presigned_url("get_object", asked, ExpiresIn=_LINK_SECONDS))

    def _ask(self, operation: str, name: str) -> Any:
        try:
            return getattr(client("s3"), operation)(Bucket=self.name, Key=key_of(name))
        except ClientError as error:
            if code_of(error) in ("NoSuchKey", "404"):
                return None
            raise


def key_of(name: str) -> str:
    """Settings that were written for a laptop may say "./catalog.csv" or "../exports/catalog.csv"."""
    return re.sub(r"^(?:/|\.\./|~/)+", "", posixpath.normpath(name.replace("\\", "/")))

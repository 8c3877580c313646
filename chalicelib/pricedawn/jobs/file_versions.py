"""The versions of a file that editors can replace: the one in the settings, an upload, and the previous one."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.user_files import UserFile
from pricedawn.language.errors import UserError
from pricedawn.model.file_address import FileAddress
from pricedawn.store.file_names import VersionNames
from pricedawn.store.protocol import StoreUnavailable

_MAX_UPLOAD_NAME = 200  # characters


@dataclass(frozen=True, kw_only=True)
class DisplacedUpload:
    """An upload that gave way because the source in the settings changed."""

    name: str
    by: str  # that source's name
    at: datetime


@dataclass(frozen=True)
class _Upload:
    source: UserFile
    origin: str
    replaces: str | None  # the digest of what the settings' source held at the time


def uploaded_source(context: Context, file_name: str, content: bytes) -> UserFile:
    """Name an upload without its folders, and without a colon, so that it can't pass for "site:NAME"."""
    name = file_name.replace("\\", "/").rpartition("/")[2]
    name = name.replace(":", "_")[:_MAX_UPLOAD_NAME] or "upload"
    return UserFile(name, content, context.clock.now())


@dataclass(frozen=True, kw_only=True)
class FileVersions:
    context: Context
    names: VersionNames
    origin: str  # a digest of the settings that name the file; an upload stands only while they are the same
    read_configured: Callable[[], UserFile]  # raises UserError

    def todays(self) -> UserFile:
        """Give the upload while the source that it replaced is unchanged or can't be had, and otherwise that source."""
        upload = self._standing_upload()
        if not upload:
            return self.read_configured()
        source = self._configured_or_none()
        if not source or source.digest == upload.replaces:
            return upload.source
        self.displaced.write(DisplacedUpload(name=upload.source.name, by=source.name, at=self.context.clock.now()))
        self._upload.delete()
        return source

    def use(self, source: UserFile) -> None:
        """Let this source stand until the one in the settings changes."""
        configured = self._configured_or_none()
        if configured and (source.digest, source.name) == (configured.digest, configured.name):
            self._upload.delete()
        else:
            self._upload.write(_Upload(source, self.origin, configured.digest if configured else None))
        self.displaced.delete()

    def upload_stands(self) -> bool:
        """Tell whether an upload stands in for the source in the settings. Ask after `todays`."""
        return self._standing_upload() is not None

    def keep_as_last_good(self, source: UserFile) -> None:
        """Keep the source, and the one that it replaces, so that this can be brought back."""
        last_good = self.last_good.read()
        if last_good == source:
            return
        if last_good and last_good.digest != source.digest:
            is_next_crawl = last_good.name == source.name and FileAddress.of(source.name).is_own_shop
            if not is_next_crawl:
                self.previous.write(last_good)
        self.last_good.write(source)

    @property
    def last_good(self) -> KeptFile[UserFile]:
        return KeptFile(self.context.files, self.names.last_good, UserFile)

    @property
    def previous(self) -> KeptFile[UserFile]:
        """The file that was in use before the last good one."""
        return KeptFile(self.context.files, self.names.previous, UserFile)

    @property
    def proposed(self) -> KeptFile[UserFile]:
        """The file that a preview showed, until it is confirmed or dropped."""
        return KeptFile(self.context.files, self.names.proposed, UserFile)

    @property
    def displaced(self) -> KeptFile[DisplacedUpload]:
        return KeptFile(self.context.files, self.names.displaced, DisplacedUpload)

    @property
    def _upload(self) -> KeptFile[_Upload]:
        return KeptFile(self.context.files, self.names.upload, _Upload)

    def _standing_upload(self) -> _Upload | None:
        upload = self._upload.read()
        return upload if upload and upload.origin == self.origin else None

    def _configured_or_none(self) -> UserFile | None:
        try:
            return self.read_configured()
        except StoreUnavailable:
            raise
        except UserError:
            return None

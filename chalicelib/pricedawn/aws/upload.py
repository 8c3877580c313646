"""Put a folder's settings and catalogue into the bucket, once they are known to work there."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from pricedawn.aws.bucket import Bucket
from pricedawn.aws.deployment import context_with, open_deployment
from pricedawn.aws.stack import Stack
from pricedawn.jobs.catalog.loading import CatalogLooksSpoiled, load_catalog
from pricedawn.jobs.context import Context, Files, read_settings_file
from pricedawn.jobs.offers.price_lists import check_price_list
from pricedawn.jobs.offers.rival_lists import check_rival_list
from pricedawn.jobs.user_files import UserFile, refuse_if_too_large
from pricedawn.language.errors import UserError
from pricedawn.language.problem import StoredProblem
from pricedawn.model.address import digest
from pricedawn.model.file_address import FileAddress
from pricedawn.model.product import Catalog
from pricedawn.settings.parse import SETTINGS_FILE, parse_settings
from pricedawn.settings.root import Settings
from pricedawn.store.file_names import LAST_GOOD_SETTINGS

_OWN_SECRETS = "PRICEDAWN_"  # the web function's role may read only secrets whose names begin so


@dataclass(frozen=True, kw_only=True)
class Uploaded:
    settings: Settings
    places: list[str]
    absent: list[str]  # files that the settings name, and that neither the folder nor the bucket has
    old_lists: list[StoredProblem]  # price lists that were uploaded, and are too old to be used
    catalog: Catalog | None  # None while it has yet to be crawled from our own shop


@dataclass
class _DraftBucket:
    """The bucket's `Files` as they would be after the upload. Nothing reaches the bucket before `publish`."""

    context: Context
    changes: dict[str, bytes | None] = field(default_factory=dict)  # None for a deleted file
    changed_at: dict[str, datetime | None] = field(default_factory=dict)  # as the folder has it

    def take_from(self, folder: Files) -> None:
        """Copy in the folder's files that the settings name."""
        for name in _files_named(self.context.settings, folder):
            refuse_if_too_large(name, folder.size(name))
            content = folder.read(name)
            if content is not None:
                self.changes[name] = content
                self.changed_at[name] = folder.modified_at(name)

    def read(self, name: str) -> bytes | None:
        if name in self.changes:
            return self.changes[name]
        return self.context.files.read(name)

    def read_range(self, name: str, start: int, length: int) -> bytes | None:
        content = self.read(name)
        return content and content[start : start + length]

    def write(self, name: str, content: bytes) -> None:
        self.changes[name] = content

    def delete(self, name: str) -> None:
        self.changes[name] = None

    def modified_at(self, name: str) -> datetime | None:
        if name in self.changes:
            return self.changed_at.get(name) or self.context.clock.now()
        return self.context.files.modified_at(name)

    def size(self, name: str) -> int | None:
        if name not in self.changes:
            return self.context.files.size(name)
        content = self.changes[name]
        return None if content is None else len(content)

    def version(self, name: str) -> str | None:
        if name not in self.changes:
            return self.context.files.version(name)
        content = self.changes[name]
        return None if content is None else digest(content)

    def names(self, folder: str) -> list[str]:
        return self.context.files.names(folder)

    def locate(self, name: str) -> str:
        return name

    def publish(self, bucket: Bucket) -> None:
        for name, content in self.changes.items():
            if content is None:
                bucket.delete(name)
            else:
                bucket.write(name, content, self.changed_at.get(name))


def settings_problems(settings: Settings) -> Iterator[str]:
    """Give a sentence for each setting that works on a laptop, and would fail under the functions' roles."""
    secrets = {"[bot] signing_secret": settings.bot.signing_secret, "[web] secret": settings.web.secret}
    for setting, secret_name in secrets.items():
        if secret_name and not secret_name.startswith(_OWN_SECRETS):
            yield f'{setting} must begin with "{_OWN_SECRETS}" on AWS, where the web side reads no other secret.'


def upload(
    stack: Stack, folder: Files, *, settings: bool = True, catalog: bool = True, accept_shrink: bool = False
) -> Uploaded:
    """Check and upload the settings, the files that they name, or both. Raises UserError, having changed nothing."""
    if settings:
        settings_file = read_settings_file(folder)
        wanted = parse_settings(settings_file, folder.locate(SETTINGS_FILE))
    else:
        wanted = open_deployment(stack).context.settings
    problems = list(settings_problems(wanted))
    if problems:
        raise UserError(f"{problems[0]} Nothing was uploaded.")
    draft = _DraftBucket(context_with(stack, wanted))
    if catalog:
        draft.take_from(folder)
    if not settings and not draft.changes:
        raise UserError(f"{folder.locate(wanted.shop.catalog)}: no such file, so there is nothing to upload.")
    names = list(draft.changes)  # before the check adds the files that it keeps for itself
    try:
        old_lists = _check_price_lists(draft)
        checked = _check_catalog(draft, accept_shrink=accept_shrink)
    except CatalogLooksSpoiled as error:
        advice = "If that is right, run this again with --accept."
        raise UserError(f"{error.finding} {advice} Nothing was uploaded.") from error
    except UserError as error:
        raise UserError(f"{error} Nothing was uploaded.") from error
    if settings:
        draft.write(SETTINGS_FILE, settings_file)
        draft.write(LAST_GOOD_SETTINGS, settings_file)
        names.append(SETTINGS_FILE)
    absent = [name for name in _files_named(wanted, folder) if not draft.modified_at(name)]
    bucket = Bucket(stack.bucket)
    draft.publish(bucket)
    places = [bucket.locate(name) for name in names]
    return Uploaded(settings=wanted, places=places, absent=absent, old_lists=old_lists, catalog=checked)


def check_folder(empty: Context, folder: Files) -> None:
    """Raise what uploading the folder to a new stack would raise. `empty` stands in for that stack."""
    draft = _DraftBucket(empty)
    draft.take_from(folder)
    _check_price_lists(draft)
    _check_catalog(draft, accept_shrink=False)


def _files_named(settings: Settings, folder: Files) -> list[str]:
    files = [address for address in settings.sources if FileAddress.of(address).is_file]
    return files + folder.names(settings.demand.google_trends)


def _check_price_lists(draft: _DraftBucket) -> list[StoredProblem]:
    """Read the new price lists as a night would. One that is only too old stops no upload: give its problem."""
    settings = draft.context.settings
    now = draft.context.clock.now()
    old_lists = []
    for site in settings.sites.values():
        name = site.price_list or ""
        content = draft.changes.get(name)
        if content is None:
            continue
        file = UserFile(name, content, updated_at=draft.modified_at(name))
        if site.role == "competitor":
            check_rival_list(settings, site, file, now)
            continue
        try:
            check_price_list(settings, site, file, now)
        except UserError as error:
            check_price_list(settings, site, replace(file, updated_at=None), now)  # raises for any fault but age
            old_lists.append(error.problem)
    return old_lists


def _check_catalog(draft: _DraftBucket, *, accept_shrink: bool) -> Catalog | None:
    """Read the catalogue as a night would, unless it has yet to be crawled from our own shop."""
    if FileAddress.of(draft.context.settings.shop.catalog).is_own_shop:
        return None
    context = replace(draft.context, files=draft)
    return load_catalog(context, fresh=True, accept_shrink=accept_shrink, fall_back=False)

"""Put a folder's settings and catalogue into the bucket, once they are known to work there."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from pricedawn.aws.bucket import Bucket
from pricedawn.aws.deployment import context_with, open_deployment
from pricedawn.aws.stack import Stack
from pricedawn.catalog.price_list import read_price_list
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context, Files
from pricedawn.language.errors import UserError
from pricedawn.model.product import Catalog
from pricedawn.settings.parse import SETTINGS_FILE, parse_settings
from pricedawn.settings.root import Settings
from pricedawn.store.file_names import LAST_GOOD_SETTINGS

_OWN_SECRETS = "PRICEDAWN_"


@dataclass(frozen=True)
class Uploaded:
    settings: Settings
    places: list[str]
    absent: list[str]  # files that the settings name, and that neither the folder nor the bucket has
    catalog: Catalog | None  # None while it has yet to be crawled from our own shop


@dataclass
class _Draft:
    """The bucket as it would be. Nothing reaches it before `publish`."""

    context: Context
    changes: dict[str, bytes | None] = field(default_factory=dict)
    ages: dict[str, datetime | None] = field(default_factory=dict)  # when each of the folder's files was changed

    def take_from(self, folder: Files) -> None:
        for name in _files_named(self.context.settings, folder):
            if (content := folder.read(name)) is not None:
                self.changes[name], self.ages[name] = content, folder.modified_at(name)

    def read(self, name: str) -> bytes | None:
        return self.changes[name] if name in self.changes else self.context.files.read(name)

    def write(self, name: str, content: bytes) -> None:
        self.changes[name] = content

    def delete(self, name: str) -> None:
        self.changes[name] = None

    def modified_at(self, name: str) -> datetime | None:
        if name in self.changes:
            return self.ages.get(name) or self.context.clock.now()
        return self.context.files.modified_at(name)

    def names(self, folder: str) -> list[str]:
        return self.context.files.names(folder)

    def locate(self, name: str) -> str:
        return name

    def publish(self, bucket: Bucket) -> None:
        for name, content in self.changes.items():
            if content is None:
                bucket.delete(name)
            else:
                bucket.write(name, content, self.ages.get(name))


def read_settings(folder: Files) -> tuple[Settings, bytes]:
    place = folder.locate(SETTINGS_FILE)
    if (content := folder.read(SETTINGS_FILE)) is None:
        raise UserError(f"{place}: no such file. Run `pricedawn init`, or name the folder with -C.")
    return parse_settings(content, place), content


def settings_problems(settings: Settings) -> Iterator[str]:
    """What works on a laptop, and would fail under the functions' roles."""
    if settings.bot.signing_secret and not settings.bot.signing_secret.startswith(_OWN_SECRETS):
        yield f'[bot] signing_secret must begin with "{_OWN_SECRETS}" on AWS, where the web side reads no other secret.'
    if not settings.web.secret.startswith(_OWN_SECRETS):
        yield f'[web] secret must begin with "{_OWN_SECRETS}" on AWS, where the web side reads no other secret.'


def upload(
    stack: Stack, folder: Files, *, settings: bool = True, catalog: bool = True, accept_shrink: bool = False
) -> Uploaded:
    """Raises UserError, having changed nothing."""
    wanted, text = read_settings(folder) if settings else (open_deployment(stack).context.settings, None)
    for problem in settings_problems(wanted):
        raise UserError(f"{problem} Nothing was uploaded.")
    draft = _Draft(context_with(stack, wanted))
    if catalog:
        draft.take_from(folder)
    if not settings and not draft.changes:
        raise UserError(f"{folder.locate(wanted.shop.catalog)}: no such file, so there is nothing to upload.")
    names = [*draft.changes, *([SETTINGS_FILE] if settings else [])]
    try:
        checked = _check(draft, accept_shrink)
    except UserError as error:
        cause = str(error).replace("`pricedawn catalog --accept`", "this again with --accept")
        raise UserError(f"{cause} Nothing was uploaded.") from error
    if text is not None:
        draft.write(SETTINGS_FILE, text)
        draft.write(LAST_GOOD_SETTINGS, text)
    absent = [name for name in _files_named(wanted, folder) if not draft.modified_at(name)]
    draft.publish(bucket := Bucket(stack.bucket))
    return Uploaded(wanted, [bucket.locate(name) for name in names], absent, checked)


def check_folder(empty: Context, folder: Files) -> None:
    """Raises what its upload to a new stack would, which `empty` stands in for."""
    draft = _Draft(empty)
    draft.take_from(folder)
    _check(draft, accept_shrink=False)


def _files_named(settings: Settings, folder: Files) -> list[str]:
    files = [name for name in settings.sources if "://" not in name and not name.startswith("site:")]
    return [*files, *folder.names(settings.demand.google_trends)]


def _check(draft: _Draft, accept_shrink: bool) -> Catalog | None:
    _check_price_lists(draft)
    if draft.context.settings.shop.catalog.startswith("site:"):
        return None
    catalog = load_catalog(replace(draft.context, files=draft), fresh=True, accept_shrink=accept_shrink)
    if catalog.fallback:
        raise UserError(catalog.fallback)
    return catalog


def _check_price_lists(draft: _Draft) -> None:
    settings = draft.context.settings
    for site in settings.sites.values():
        if (name := site.price_list) and (content := draft.changes.get(name)) is not None:
            currency = site.currency or settings.shop.currency
            found = read_price_list(
                content, name, currency, columns=site.columns.mapped, decimal_separator=site.decimal_separator
            )
            if not any(item.price for item in found.listings):
                raise UserError(f"{name}: no row has a price. {next(iter(found.problems), '')}".strip())

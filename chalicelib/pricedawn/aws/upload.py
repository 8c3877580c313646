"""Put a folder's settings and catalogue into the bucket, once they are known to work there."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from pricedawn.aws.deployment import LAST_GOOD_SETTINGS, context_with, open_deployment
from pricedawn.aws.stack import Stack
from pricedawn.jobs.catalog import load_catalog
from pricedawn.jobs.context import Context, Files
from pricedawn.model.errors import UserError
from pricedawn.model.product import Catalog
from pricedawn.settings.parse import SETTINGS_FILE, parse_settings
from pricedawn.settings.root import Settings

_OWN_SECRETS = "PRICEDAWN_"


@dataclass(frozen=True)
class Uploaded:
    places: list[str]
    catalog: Catalog | None  # None while it has yet to be crawled from our own shop


@dataclass
class _Draft:
    """The bucket as it would be. Nothing reaches it before `publish`."""

    context: Context
    changes: dict[str, bytes | None] = field(default_factory=dict)

    def read(self, name: str) -> bytes | None:
        return self.changes[name] if name in self.changes else self.context.files.read(name)

    def write(self, name: str, content: bytes) -> None:
        self.changes[name] = content

    def delete(self, name: str) -> None:
        self.changes[name] = None

    def modified_at(self, name: str) -> datetime | None:
        return self.context.clock.now() if name in self.changes else self.context.files.modified_at(name)

    def names(self, folder: str) -> list[str]:
        return self.context.files.names(folder)

    def locate(self, name: str) -> str:
        return name

    def publish(self) -> None:
        for name, content in self.changes.items():
            if content is None:
                self.context.files.delete(name)
            else:
                self.context.files.write(name, content)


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
    for name in _files_named(wanted, folder) if catalog else ():
        if (content := folder.read(name)) is not None:
            draft.write(name, content)
    if not settings and not draft.changes:
        raise UserError(f"{folder.locate(wanted.shop.catalog)}: no such file, so there is nothing to upload.")
    names = [*draft.changes, *([SETTINGS_FILE] if settings else [])]
    checked = _check_catalog(replace(draft.context, files=draft), accept_shrink)
    if text is not None:
        draft.write(SETTINGS_FILE, text)
        draft.write(LAST_GOOD_SETTINGS, text)
    draft.publish()
    return Uploaded([draft.context.files.locate(name) for name in names], checked)


def sources_named(settings: Settings) -> list[str]:
    price_lists = (site.price_list for site in settings.sites.values())
    return list(filter(None, (settings.shop.catalog, settings.catalog.costs, settings.catalog.sales, *price_lists)))


def _files_named(settings: Settings, folder: Files) -> list[str]:
    files = [name for name in sources_named(settings) if "://" not in name and not name.startswith("site:")]
    return [*files, *folder.names(settings.demand.google_trends)]


def _check_catalog(context: Context, accept_shrink: bool) -> Catalog | None:
    if context.settings.shop.catalog.startswith("site:"):
        return None
    try:
        catalog = load_catalog(context, fresh=True, accept_shrink=accept_shrink)
        if catalog.fallback:
            raise UserError(catalog.fallback)
    except UserError as error:
        cause = str(error).replace("`pricedawn catalog --accept`", "this again with --accept")
        raise UserError(f"{cause} Nothing was uploaded.") from error
    return catalog

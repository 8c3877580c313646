"""Which file is a site's price list today, and what an editor last chose for it."""

from dataclasses import dataclass
from datetime import datetime

from pricedawn.jobs.context import Context
from pricedawn.jobs.file_versions import FileVersions
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.sites import Site
from pricedawn.jobs.user_files import read_user_file
from pricedawn.model.address import digest
from pricedawn.store import file_names


@dataclass(frozen=True, kw_only=True)
class ListChoice:
    """An editor put a file to use."""

    file: str  # its digest
    at: datetime
    # On going back: the keys of the rivals' listings in the file that was dropped. Their prices no longer count.
    taken_back: frozenset[str] = frozenset()


def list_versions(context: Context, entry: Site) -> FileVersions:
    address = entry.settings.price_list or ""
    return FileVersions(
        context=context,
        names=file_names.price_list_versions(entry.key),
        origin=digest(address, entry.settings.role),
        read_configured=lambda: read_user_file(context, address),
    )


def choice_file(context: Context, entry: Site) -> KeptFile[ListChoice]:
    return KeptFile(context.files, file_names.price_list_choice(entry.key), ListChoice)

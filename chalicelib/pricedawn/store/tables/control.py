"""Leases, backoff, switches and the format version. Change these rows only through `Store.update`."""

from dataclasses import dataclass

from pricedawn.model.host import HostRecord
from pricedawn.model.site import SiteRecord, Switch
from pricedawn.store.table import CONTROL, Table


@dataclass(frozen=True, slots=True)
class StoreFormat:
    version: int


@dataclass(frozen=True, slots=True, kw_only=True)
class HistoryUpgrade:
    """Says that format 1's daily rows are still to be filed, from this offer of this site on."""

    site: str = ""
    external_id: str = ""


FORMAT = Table("format", StoreFormat, lambda _: (CONTROL, "format"))
HISTORY_UPGRADE = Table("history_upgrade", HistoryUpgrade, lambda _: (CONTROL, "upgrade"))
HOSTS = Table("host", HostRecord, lambda record: (CONTROL, record.host))
SITES = Table("site", SiteRecord, lambda record: (CONTROL, record.key))
SWITCHES = Table("switch", Switch, lambda switch: (CONTROL, switch.name))

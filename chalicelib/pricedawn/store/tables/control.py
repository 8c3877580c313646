"""Leases, backoff, switches and the format version. Change these rows only through `Store.update`."""

from dataclasses import dataclass

from pricedawn.model.host import HostRecord
from pricedawn.model.site import SiteRecord, Switch
from pricedawn.store.table import CONTROL, Table


@dataclass(frozen=True, slots=True)
class StoreFormat:
    version: int


FORMAT = Table("format", StoreFormat, lambda _: (CONTROL, "format"))
HOSTS = Table("host", HostRecord, lambda record: (CONTROL, record.host))
SITES = Table("site", SiteRecord, lambda record: (CONTROL, record.key))
SWITCHES = Table("switch", Switch, lambda switch: (CONTROL, switch.name))

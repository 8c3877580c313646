"""What holds for all of a platform's shops. Change these rows only through `Store.update`."""

from pricedawn.model.platform import PlatformRefusals
from pricedawn.store.table import CONTROL, Table

PLATFORM_REFUSALS = Table("platform_refusals", PlatformRefusals, lambda item: (CONTROL, str(item.platform)))

"""Some platforms guard all their shops as one. When two such shops refuse us, we slow down at the others too."""

from datetime import datetime, timedelta

from pricedawn.fetch.pace import MIN_PUBLIC_DELAY
from pricedawn.jobs.context import Context
from pricedawn.model.platform import Platform, PlatformRefusals
from pricedawn.platforms.registry import description_of
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.platforms import PLATFORM_REFUSALS

_SHOPS_THAT_SLOW_ALL = 2
_REMEMBER_FOR = timedelta(hours=36)  # the rest of the night, and the next


def note_refusal(context: Context, platform: Platform | None, host: str) -> None:
    """Remember that this host refused us, if its platform guards its shops as one."""
    if not platform or not description_of(platform).guarded_as_one:
        return

    def with_this_host(stored: PlatformRefusals | None) -> PlatformRefusals:
        refused_at = {}
        if stored:
            refused_at = _recent(context, stored)
        refused_at[host] = context.clock.now()
        latest = sorted(refused_at, key=lambda name: refused_at[name])[-_SHOPS_THAT_SLOW_ALL:]
        return PlatformRefusals(platform, {name: refused_at[name] for name in latest})

    context.store.update(PLATFORM_REFUSALS, CONTROL, platform, with_this_host)


def platform_delay(context: Context, platform: Platform | None, setting: float) -> float:
    """Give the delay for one of the platform's shops: the one in the settings, or twice that after refusals."""
    if not platform or not description_of(platform).guarded_as_one:
        return setting
    refusals = context.store.get(PLATFORM_REFUSALS, CONTROL, platform)
    if not refusals:
        return setting
    if len(_recent(context, refusals)) < _SHOPS_THAT_SLOW_ALL:
        return setting
    return 2 * max(setting, MIN_PUBLIC_DELAY)


def _recent(context: Context, refusals: PlatformRefusals) -> dict[str, datetime]:
    """Give the refusals that still count, by host. One that lies far in the future comes from a wrong clock."""
    now = context.clock.now()
    return {host: moment for host, moment in refusals.hosts.items() if abs(now - moment) < _REMEMBER_FOR}

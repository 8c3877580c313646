"""Shopify guards all its shops as one. When two of them refuse us, we slow down at the others too."""

from datetime import timedelta

from pricedawn.fetch.pace import MIN_PUBLIC_DELAY
from pricedawn.jobs.context import Context
from pricedawn.model.platform import Platform, PlatformRefusals
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.platforms import PLATFORM_REFUSALS

_GUARDED_AS_ONE = (Platform.SHOPIFY,)
_ENOUGH_SHOPS = 2
_MEMORY = timedelta(hours=36)  # the rest of the night, and the next


def note_refusal(context: Context, platform: Platform | None, host: str) -> None:
    if platform is None or platform not in _GUARDED_AS_ONE:
        return

    def add(old: PlatformRefusals | None) -> PlatformRefusals:
        hosts = (old.hosts if old else {}) | {host: context.clock.now()}
        return PlatformRefusals(platform, dict(sorted(hosts.items(), key=lambda each: each[1])[-_ENOUGH_SHOPS:]))

    context.store.update(PLATFORM_REFUSALS, CONTROL, platform, add)


def platform_delay(context: Context, platform: Platform | None, setting: float) -> float:
    """The delay for one of the platform's shops, given the one in the settings."""
    if platform is None or platform not in _GUARDED_AS_ONE:
        return setting
    refusals = context.store.get(PLATFORM_REFUSALS, CONTROL, platform)
    recent = [at for at in refusals.hosts.values() if context.clock.now() - at < _MEMORY] if refusals else []
    return 2 * max(setting, MIN_PUBLIC_DELAY) if len(recent) >= _ENOUGH_SHOPS else setting

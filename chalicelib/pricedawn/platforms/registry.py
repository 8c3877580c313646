"""The platforms that we know. To add one, name its folder here."""

from importlib import import_module

from pricedawn.model.platform import NO_PLATFORM, Api, Platform
from pricedawn.platforms.description import ListApi, PlatformDescription

# Where a page or a file fits two platforms equally, the earlier one wins.
_FOLDERS = (
    "woocommerce",
    "magento",
    "prestashop",
    "shopify",
    "vtex",
    "jumpseller",
    "tiendanube",
    "opencart",
    "bigcommerce",
)

PLATFORMS: tuple[PlatformDescription, ...] = tuple(
    import_module(f"{__package__}.{folder}.description").DESCRIPTION for folder in _FOLDERS
)

_UNKNOWN = PlatformDescription(name=NO_PLATFORM, display_name="none that we know")
_BY_NAME = {platform.name: platform for platform in PLATFORMS}
_LISTS = {api.name: api for platform in PLATFORMS for api in platform.lists}


def description_of(name: Platform | None) -> PlatformDescription:
    """Give the platform's description. Any other name gets one with no list, no export and no quirks."""
    return _BY_NAME.get(name or NO_PLATFORM, _UNKNOWN)


def list_api(name: Api) -> ListApi:
    """Give the description of the list that a step or a cursor names."""
    return _LISTS[name]


def platform_of_list(name: Api) -> Platform:
    """Give the platform that has this list."""
    return next(platform.name for platform in PLATFORMS if _LISTS[name] in platform.lists)


def names_for_settings() -> list[Platform]:
    """Give the values that a site's `platform` may have: those that recognising a shop can give."""
    return [NO_PLATFORM, *(platform.name for platform in PLATFORMS if platform.marks)]


def key_prefixes() -> tuple[str, ...]:
    """Give the letters that the platforms' keys begin with."""
    return tuple(prefix for api in _LISTS.values() if api.key for prefix in api.key.prefixes)

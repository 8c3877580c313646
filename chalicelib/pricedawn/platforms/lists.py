"""The lists that give no barcodes."""

from pricedawn.platforms.registry import PLATFORMS

LACKING_BARCODES = [api.name for platform in PLATFORMS for api in platform.lists if api.lacks_barcodes]

"""Say when a stage would crawl from another country than the shop's."""

from pricedawn.settings.shop import ShopSettings

_REGIONS_BY_COUNTRY = {
    "AE": ("me-central-1",),
    "AU": ("ap-southeast-2", "ap-southeast-4"),
    "BH": ("me-south-1",),
    "BR": ("sa-east-1",),
    "CA": ("ca-central-1", "ca-west-1"),
    "CH": ("eu-central-2",),
    "DE": ("eu-central-1",),
    "ES": ("eu-south-2",),
    "FR": ("eu-west-3",),
    "GB": ("eu-west-2",),
    "HK": ("ap-east-1",),
    "ID": ("ap-southeast-3",),
    "IE": ("eu-west-1",),
    "IL": ("il-central-1",),
    "IN": ("ap-south-1", "ap-south-2"),
    "IT": ("eu-south-1",),
    "JP": ("ap-northeast-1", "ap-northeast-3"),
    "KR": ("ap-northeast-2",),
    "MX": ("mx-central-1",),
    "MY": ("ap-southeast-5",),
    "NZ": ("ap-southeast-6",),
    "SE": ("eu-north-1",),
    "SG": ("ap-southeast-1",),
    "TH": ("ap-southeast-7",),
    "TW": ("ap-east-2",),
    "US": ("us-east-1", "us-east-2", "us-west-1", "us-west-2"),
    "ZA": ("af-south-1",),
}


def region_note(shop: ShopSettings, region: str) -> str | None:
    """Give a warning if the region lies outside the shop's country. Of a region that we don't know, say nothing."""
    home = shop.home_country
    country = next((country for country, regions in _REGIONS_BY_COUNTRY.items() if region in regions), None)
    if not home or not country or country == home:
        return None
    note = f"{region} is in {country}, and your shop in {home}. Rivals may show other prices to a visitor from abroad."
    if home in _REGIONS_BY_COUNTRY:
        note += f" AWS has {_REGIONS_BY_COUNTRY[home][0]} in your country."
    return f'{note} See "Choosing the region" in docs/deploy.md.'

"""[apply]: the merchant's own shop, to which approved prices may be written. Without it, nothing is."""

from urllib.parse import urlsplit

from pydantic import field_validator

from pricedawn.model.platform import Platform
from pricedawn.settings.fields import Section, Text, WebAddress

_KEY_NAME = "SHOP_WRITE_KEY"  # by this name, infrastructure/roles.yaml keeps the secret from the fetchers
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class ApplySettings(Section):
    platform: Platform
    url: WebAddress
    secret: Text = _KEY_NAME  # the name of the secret, never its value

    @field_validator("platform")
    @classmethod
    def _has_a_price_api(cls, name: Platform) -> Platform:
        from pricedawn.platforms.registry import PLATFORMS

        known = [platform.name for platform in PLATFORMS if platform.price_api]
        if name.lower() not in known:
            raise ValueError(f"prices can be written only to {' or '.join(map(repr, known))}. Use the price files")
        return name.lower()

    @field_validator("url")
    @classmethod
    def _safe_for_a_key(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme != "https" and parts.hostname not in _THIS_MACHINE:
            raise ValueError('begin the address with "https://", since the key is sent there')
        if parts.query:
            raise ValueError('write the address without "?" and what follows it')
        return url.rstrip("/")

    @field_validator("secret")
    @classmethod
    def _named_for_the_roles(cls, name: str) -> str:
        if not name.startswith(_KEY_NAME):
            raise ValueError(f'write the name of a secret that begins with "{_KEY_NAME}", and put the key in that')
        return name

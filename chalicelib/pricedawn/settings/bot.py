"""[bot]: who shops see."""

import re

from pydantic import field_validator

from pricedawn import __version__
from pricedawn.settings.fields import Section, Text, WebAddress

_OTHER_PEOPLES_NAMES = {
    "mozilla",
    "chrome",
    "safari",
    "firefox",
    "googlebot",
    "bingbot",
    "applebot",
    "amazonbot",
    "google",
    "adsbot",
    "storebot",
    "duckduckbot",
    "yandexbot",
    "baiduspider",
    "slurp",
    "facebookexternalhit",
    "twitterbot",
    "gptbot",
    "claudebot",
    "perplexitybot",
}


class BotSettings(Section):
    name: str
    info_url: WebAddress
    contact: Text | None = None
    signing_secret: Text | None = None  # the name of the secret that holds the key, if not the one that a deploy makes
    signature_agent: WebAddress | None = None  # whose origin serves the key directory, if not the usual server's
    sign: bool = True  # false sends no signature, even where there is a key

    @field_validator("name")
    @classmethod
    def _honest_token(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z][A-Za-z_-]*", name):
            raise ValueError('robots.txt can only address a name of letters, "-" and "_", such as "AuroraBot"')
        if name.lower().partition("-")[0] in _OTHER_PEOPLES_NAMES:
            raise ValueError(f'"{name}" would pass us off as someone else. Use a name of your own')
        return name

    @property
    def user_agent(self) -> str:
        return f"{self.name}/{__version__} (+{self.info_url})"

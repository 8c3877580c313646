"""[crawl]: when and how gently."""

from datetime import time

from pydantic import Field

from pricedawn.settings.fields import Section, TimeOfDay


class CrawlSettings(Section):
    delay: float = Field(default=2, ge=0, le=3600)
    start: TimeOfDay = time(0)
    max_minutes: float = Field(default=420, gt=0, le=1440)
    allow_private_addresses: bool = False

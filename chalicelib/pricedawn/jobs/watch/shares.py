"""Share a site's daytime requests between watchlists, and spread each one's over the day."""

import math
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Need:
    """What one watchlist wants of one site."""

    pages: int
    checks_left: int  # today, the next one included
    granted: int  # so far today

    @property
    def wanted_today(self) -> int:
        return self.granted + self.pages * self.checks_left


def pages_for_next_check(needs: Mapping[str, Need], requests: int) -> dict[str, int]:
    """Say how many pages each watchlist's next check may read, out of the day's requests.

    All get equal shares, and what one does not need goes to the others. So a long or frequent watchlist can't crowd
    out a short one, nor the morning the afternoon.
    """
    allowed = {}
    smallest_first = sorted(needs, key=lambda name: needs[name].wanted_today)
    for place, name in enumerate(smallest_first):
        need = needs[name]
        equal_share = max(requests, 0) // (len(needs) - place)
        share = max(min(need.wanted_today, equal_share), need.granted)
        requests -= share
        allowed[name] = math.ceil((share - need.granted) / need.checks_left)
    return allowed

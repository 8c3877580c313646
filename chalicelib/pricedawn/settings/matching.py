"""[matching]: how products find their offers."""

from pricedawn.settings.fields import Section


class MatchingSettings(Section):
    pass

"""[report]: who gets the morning email, and when."""

from datetime import time

from pricedawn.settings.fields import Section, Texts, TimeOfDay


class ReportSettings(Section):
    to: Texts = ()
    at: TimeOfDay = time(7, 30)

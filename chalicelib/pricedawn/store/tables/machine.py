"""The local runtime's own control row."""

from pricedawn.model.machine import CrewRecord
from pricedawn.store.table import CONTROL, Table

CREW = Table("crew", CrewRecord, lambda _: (CONTROL, "crew"))

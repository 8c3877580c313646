"""[opportunities], and the keys of a site that say when it is read and what buying from it costs."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator

from pricedawn.model.schedule import WEEKDAYS, Schedule
from pricedawn.settings.catalog import ColumnSettings
from pricedawn.settings.fields import Section, Share, Text, listed
from pricedawn.settings.report import Mailboxes

_DAYS_BETWEEN_READINGS = {"daily": 1, "nightly": 1, "weekly": 7}


def _weekday(name: object) -> int:
    for number, weekday in enumerate(WEEKDAYS):
        if str(name).strip().lower() in (weekday, weekday[:3]):
            return number
    raise ValueError(f'"{name}" is no day of the week. Write one such as "monday"')


def _schedule(value: object) -> Schedule:
    every = _DAYS_BETWEEN_READINGS.get(str(value).strip().lower())
    if every:
        return Schedule(every)
    names = listed(value)
    try:
        if isinstance(names, list) and names:
            return Schedule(weekdays=frozenset(map(_weekday, names)))
    except ValueError:
        pass
    raise ValueError(f'write "daily", "weekly" or days such as ["monday", "thursday"], not {value!r}')


AmountOrZero = Annotated[Decimal, Field(ge=0, lt=10**12)]
Nights = Annotated[Schedule, PlainValidator(_schedule), PlainSerializer(lambda it: [it.every, *sorted(it.weekdays)])]


class PriceListColumns(ColumnSettings):
    case_price: Text | None = None
    units_per_case: Text | None = None
    discount: Text | None = None
    least_order: Text | None = None
    lead_time: Text | None = None
    availability: Text | None = None
    rival: Text | None = None  # these four are for a list of rivals' prices
    seller: Text | None = None
    date: Text | None = None
    our_sku: Text | None = None


class PriceListKeys(Section):
    """The keys of a site whose prices come from a file."""

    price_list: Text | None = None
    columns: PriceListColumns = PriceListColumns()
    decimal_separator: Literal[".", ","] | None = None
    rival_columns: Annotated[tuple[Text, ...], BeforeValidator(listed)] = ()  # the rivals with a column each


class SupplierKeys(Section):
    """Those of a site's keys that only a supplier has."""

    freight_share: Share = Decimal(0)
    freight_amount: AmountOrZero = Decimal(0)
    duty_share: Share = Decimal(0)


class OpportunitySettings(Section):
    to: Mailboxes = ()
    day: Annotated[int, BeforeValidator(_weekday)] = 0
    min_margin: Share | None = None  # that of [pricing] unless set
    fee_share: Share = Decimal(0)  # of the price with VAT, as marketplaces and card processors charge
    fee_amount: AmountOrZero = Decimal(0)
    price_list_max_age_days: int = Field(default=90, ge=1, le=3650)

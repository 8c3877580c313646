"""Today's exchange rates."""

from pricedawn.jobs.context import Context
from pricedawn.model.rate import Rate


def load_rates(context: Context) -> dict[str, Rate]:
    """By currency, ours left out. A currency with no known rate is absent."""
    rates = context.settings.rates
    return {code: Rate(currency=code, value=value, source="settings") for code, value in rates.items()}

"""[rates_service]: exchange rates from Frankfurter, for the currencies that [rates] leaves out."""

from pricedawn.settings.fields import Section, WebAddress


class RatesServiceSettings(Section):
    enabled: bool = False
    url: WebAddress = "https://api.frankfurter.dev"

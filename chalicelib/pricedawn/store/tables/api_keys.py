"""The keys that open the API."""

from pricedawn.model.access import ApiKey
from pricedawn.store.table import CONTROL, Table

API_KEYS = Table("api_key", ApiKey, lambda key: (CONTROL, key.digest))

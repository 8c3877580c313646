"""The three networks as they ship. `benchmarks/fit_matching.py` writes their file."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from pricedawn.match.scoring.network import Network


@dataclass(frozen=True, kw_only=True)
class Prior:
    alone: Network  # two titles and their prices
    habits: Network  # the same, with what the market shows of its words and prices
    contest: Network  # a product and a listing, against the other candidates of each


@cache
def shipped_prior() -> Prior:
    saved = json.loads((files(__package__) / "prior.json").read_text("utf-8"))
    return Prior(**{name: Network.from_json(network) for name, network in saved.items()})

"""The former home of `Tally`."""

from pricedawn.fetch.manners import Tally as Tally

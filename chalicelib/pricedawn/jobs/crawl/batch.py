"""Moved to `jobs/offers/batch.py`."""

from pricedawn.jobs.offers.batch import Batch as Batch

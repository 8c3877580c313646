import pytest


@pytest.fixture
def no_barcodes(monkeypatch):
    """For long lists, whose barcodes would take a request for each product."""
    monkeypatch.setattr("pricedawn.jobs.crawl.barcodes.read_barcodes", lambda *_: None)

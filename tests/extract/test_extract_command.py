import gzip

import pytest

from tests.support.command import pricedawn_command, records
from tests.support.pages import URL, page, product


def test_a_gzipped_page_is_read_without_settings(tmp_path):
    (tmp_path / "page.gz").write_bytes(gzip.compress(page(product({"price": "$12.990"})).encode()))
    (offer,) = records("-C", tmp_path, "extract", tmp_path / "page.gz", "--url", URL, "--currency", "clp", "--json")
    assert (offer["price"], offer["currency"], offer["price_source"], offer["doubts"]) == (
        "12990",
        "CLP",
        "json_ld",
        [],
    )


def test_a_page_with_no_offer_prints_nothing_and_says_why(tmp_path):
    (tmp_path / "page.html").write_text(page(title="Page not found"))
    done = pricedawn_command("extract", tmp_path / "page.html", "--url", URL)
    assert (done.returncode, done.stdout) == (0, "")
    assert "not found" in done.stderr


def test_a_page_that_is_read_in_part_says_so(tmp_path):
    (tmp_path / "page.html").write_text(page(product(), " " * 8_000_000))
    done = pricedawn_command("extract", tmp_path / "page.html", "--url", URL)
    assert "48.00" in done.stdout
    assert "first 8 MB" in " ".join(done.stderr.split())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--url", "shop.example"), "no web address"),
        (("--url", URL, "--currency", "pesos"), "no currency code"),
        (("--url", URL, "--price-selector", "p["), "no CSS selector"),
        (("--url", URL), "page.gz: the gzip file is damaged"),
    ],
)
def test_bad_input_is_named(tmp_path, options, message):
    (tmp_path / "page.gz").write_bytes(gzip.compress(page().encode())[:-12])
    done = pricedawn_command("extract", tmp_path / "page.gz", *options)
    assert done.returncode == 1
    assert message in done.stderr

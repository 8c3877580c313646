import csv
import email
import email.policy
from contextlib import closing

import pytest

from pricedawn.settings.parse import parse_settings
from tests.support.builders import gtin, settings_text
from tests.support.command import pricedawn_command, records
from tests.support.server import Reply
from tests.support.shop import Shop, product_page


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """After one `run` against a working shop and a broken one."""
    folder = tmp_path_factory.mktemp("merchant")
    rows = "".join(f"A{n},Nuestro {n},{gtin(n + 10)},10000\n" for n in range(4))
    (folder / "catalog.csv").write_text(f"sku,title,gtin,price\n{rows}")
    with closing(Shop()) as lila, closing(Shop()) as down:
        prices = enumerate(["12000", "10050", "9000"])
        lila.publish({f"/p/{n}": product_page(f"S{n}", price, f"=Suyo {n}", gtin(n + 10)) for n, price in prices})
        down.fallback = Reply(status=500)
        (folder / "pricedawn.toml").write_text(settings_text(f'lila = "{lila.url}"\ndown = "{down.url}"'))
        done = pricedawn_command("-C", folder, "run")
    assert done.returncode == 0, done.stderr
    assert "robots.txt: HTTP 500" in done.stdout
    assert "lila: done" in done.stderr
    return folder


def test_a_run_gives_every_product_a_verdict_though_a_site_failed(folder):
    rows = records("-C", folder, "export", "comparison", "--format", "jsonl")
    assert [(row["verdict"], row["best_price"]) for row in rows] == [
        ("win", "12000"),
        ("tie", "10050"),
        ("lose", "9000"),
        ("unknown", None),
    ]
    (report,) = folder.glob("reports/*/report.html")
    message = email.message_from_bytes(report.with_name("email.eml").read_bytes(), policy=email.policy.default)
    assert "/p/2" in message.get_body(["html"]).get_content()


def test_csv_exports_have_the_contracts_columns_and_no_formulas(folder):
    def table(name):
        return list(csv.DictReader(pricedawn_command("-C", folder, "export", name).stdout.splitlines()))

    assert sorted(row["title"] for row in table("offers")) == ["'=Suyo 0", "'=Suyo 1", "'=Suyo 2"]
    columns = ["site", "external_id", "date", "price", "currency", "availability", "other_prices"]
    assert list(table("prices")[0]) == columns
    assert sorted((row["sku"], row["site"]) for row in table("matches")) == [(f"A{n}", "lila") for n in range(3)]


def test_pause_and_resume_show_in_status(folder):
    def states():
        return [record["state"] for record in records("-C", folder, "status", "--json")]

    pricedawn_command("-C", folder, "pause", "lila")
    assert states() == ["paused", "unreachable"]
    pricedawn_command("-C", folder, "resume", "lila")
    assert states() == ["done", "unreachable"]
    assert "The sites are: lila, down" in pricedawn_command("-C", folder, "pause", "lilla").stderr


def test_init_writes_files_that_work_and_overwrites_none(tmp_path):
    folder = tmp_path / "new"
    pricedawn_command("-C", folder, "init")
    assert parse_settings((folder / "pricedawn.toml").read_bytes()).shop.catalog == "catalog.csv"
    assert len(records("catalog", folder / "catalog.csv", "--currency", "CLP", "--json")) == 3
    (folder / "catalog.csv").write_text("mine")
    assert "Kept" in pricedawn_command("-C", folder, "init").stdout
    assert (folder / "catalog.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "pricedawn init"),
        ({"pricedawn.toml": settings_text(crawl="dealy = 2")}, 'crawl.dealy: unknown key. Did you mean "delay"?'),
        ({"pricedawn.toml": settings_text(sites="")}, "catalog.csv"),
        ({"pricedawn.toml": settings_text(sites=""), "pricedawn.db": "not a database" * 20}, "pricedawn.db"),
    ],
)
def test_an_error_names_its_cause_with_no_traceback(tmp_path, files, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = pricedawn_command("-C", tmp_path, "run")
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr

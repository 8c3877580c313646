import re
import subprocess

from tests.support.builders import settings_text
from tests.support.catalogs import listed
from tests.support.command import COMMAND, environment, pricedawn_command, records
from tests.support.mercadolibre import SECRET, MercadoLibre


def test_a_file_needs_no_settings_and_its_problems_go_to_standard_error(tmp_path):
    (file := tmp_path / "list.csv").write_text("sku;title;Plata\nA;Bruma;3,2\nB;Faro;ask\n")
    done = pricedawn_command("catalog", file, "--currency", "eur", "--column", "price=Plata", "--json")
    assert re.findall(r'"price": ([^,]+)', done.stdout) == ['"3.20"', "null"]
    assert (done.returncode, 'row 3, column "Plata"' in done.stderr) == (0, True)


def test_a_shrink_is_accepted_by_the_command_that_its_warning_names(tmp_path):
    (tmp_path / "pricedawn.toml").write_text(settings_text())
    (tmp_path / "catalog.csv").write_bytes(listed(20))
    assert len(records("-C", tmp_path, "catalog", "--json")) == 20
    (tmp_path / "catalog.csv").write_bytes(listed(2))
    assert "pricedawn catalog --accept" in pricedawn_command("-C", tmp_path, "catalog").stderr
    assert len(records("-C", tmp_path, "catalog", "--accept", "--json")) == 2


def test_one_command_connects_mercadolibre(tmp_path, server):
    api = MercadoLibre(server)
    api.keywords = ["perfume", "bruma 1"]
    (tmp_path / "pricedawn.toml").write_text(settings_text(more=api.settings()))
    (tmp_path / "catalog.csv").write_bytes(listed(3))
    with subprocess.Popen(
        [*COMMAND, "-C", tmp_path, "demand", "connect"],
        env=environment(MERCADOLIBRE_CLIENT_SECRET=SECRET),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        state = next(found[1] for line in process.stdout if (found := re.search(r"state=(\S+)", line)))
        said, _ = process.communicate(f"https://aurora.example/back?code=TG-code&state={state}\n")
    assert "Connected. Keywords in demand: 2." in said
    (product,) = records("-C", tmp_path, "demand", "products", "--json")
    assert (product["sku"], product["keywords"]) == ("P1", ["bruma 1"])
    assert [line["keyword"] for line in records("-C", tmp_path, "demand", "history")] == api.keywords

import subprocess
import sys
import warnings
from importlib import import_module

import pytest

import pricedawn
from pricedawn.demo.story import DemoClock, open_market
from pricedawn.old_paths.table import MOVED_MODULES, MOVED_NAMES
from tests.support.builders import settings_text
from tests.support.command import environment


def test_it_reads_a_page_in_the_currency_that_it_is_told():
    product = b'{"@type": "Product", "name": "Vela", "sku": "V", "offers": {"price": "12.990"}}'
    page = b'<script type="application/ld+json">%b</script>' % product
    [listing] = pricedawn.read_page(page, "https://lila.example/vela", currency="clp")
    assert (listing.sku, listing.price) == ("V", 12990)
    with pytest.raises(pricedawn.UserError, match="no currency code"):
        pricedawn.read_page(page, "https://lila.example/vela", currency="pesos")


def test_it_reads_a_catalogue_and_lists_its_bad_rows(tmp_path):
    (tmp_path / "catalog.csv").write_text("sku,title,price\nA,Vela,990\nB,Jabón,consultar\n", encoding="utf-8")
    catalog = pricedawn.read_catalog(tmp_path / "catalog.csv", "CLP")
    assert [product.price for product in catalog.products] == [990, None]
    assert [(problem.file, problem.row) for problem in catalog.problems] == [("catalog.csv", 3)]
    with pytest.raises(pricedawn.UserError, match=r"missing\.csv"):
        pricedawn.read_catalog(tmp_path / "missing.csv", "CLP")


def test_it_matches_two_lists():
    ours = [pricedawn.Item(key="A", title="Casa Lila Bruma EDP 50 ml")]
    [match] = pricedawn.match_lists(ours, [pricedawn.Item(key="1", title="Casa Lila Bruma EDP 50ml")])
    assert (match.sku, match.offer_id, match.kind) == ("A", "1", "identical")
    with pytest.raises(pricedawn.UserError, match="same key"):
        pricedawn.match_lists(ours * 2, ours)


def test_it_runs_a_night_and_gives_the_comparison(tmp_path):
    (tmp_path / "catalog.csv").write_text("sku,title,gtin,price\nA,Bruma,9520070001017,99990\n", encoding="utf-8")
    with open_market(DemoClock()) as shops:
        (tmp_path / "pricedawn.toml").write_text(settings_text(f'lila = "{shops["lila"]}"'), encoding="utf-8")
        with pricedawn.open_folder(tmp_path) as folder:
            report = folder.run_night()
            [item] = folder.comparison()
    assert report.name == "report.html"
    assert report.is_file()
    assert (item.verdict, item.best.site_name) == (pricedawn.Verdict.LOSE, "lila")


def test_every_public_name_is_there_and_none_is_loaded_before_it_is_used():
    assert all(getattr(pricedawn, name) for name in pricedawn.__all__)
    program = "import sys, pricedawn; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], env=environment(), text=True).split()
    assert "pricedawn.api" not in loaded


def test_an_old_path_gives_the_same_object_and_a_warning_that_names_the_new_one():
    from pricedawn.jobs.catalog.loading import load_catalog as todays

    with pytest.warns(DeprecationWarning, match=r"is now pricedawn\.jobs\.catalog\.loading\.load_catalog") as caught:
        from pricedawn.jobs.catalog import load_catalog
    assert load_catalog is todays
    assert caught[0].filename == __file__
    with pytest.raises(ImportError):
        from pricedawn.jobs.exports import never_there  # noqa: F401


def test_every_old_path_in_the_table_leads_somewhere():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        for old, new in MOVED_MODULES.items():
            assert import_module(f"pricedawn.{old}").__spec__.origin is None, f"{old} is a real module again"
            assert import_module(f"pricedawn.{new}").__file__
        for module, names in MOVED_NAMES.items():
            for name in names:
                getattr(import_module(f"pricedawn.{module}"), name)

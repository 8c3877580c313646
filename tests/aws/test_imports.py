import subprocess
import sys

from tests.support.command import environment


def test_the_fetcher_imports_nothing_of_matching_or_reports():
    program = "import sys, pricedawn.aws.fetcher; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], env=environment(), text=True).split()
    assert "pricedawn.extract.page" in loaded
    assert not {"numpy", "jinja2", "openpyxl", "pricedawn.match", "pricedawn.report"} & set(loaded)

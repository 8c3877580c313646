"""Real processes on the real clock, judged from the shop's log."""

import signal
import subprocess
import threading
from contextlib import closing

import pytest

from tests.support.builders import settings_text
from tests.support.command import COMMAND, environment, pricedawn_command, records
from tests.support.shop import Shop, product_page, products

PAGES = 80


@pytest.fixture
def live_shop(tmp_path):
    """It signals when it has been asked for half of its pages."""
    with closing(Shop()) as shop:
        shop.halfway = threading.Event()
        shop.publish(products(PAGES) | {"/p/40": lambda _: shop.halfway.set() or product_page("S40")})
        settings = settings_text(f'lila = "{shop.url}"', crawl="delay = 0.03\nmax_minutes = 3")
        (tmp_path / "pricedawn.toml").write_text(settings)
        yield shop


def start_crawl(folder):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, "-C", str(folder), "crawl"], env=environment(), **pipes)


@pytest.mark.parametrize(("ending", "code", "read_again"), [(signal.SIGINT, 130, 0), (signal.SIGKILL, -9, 25)])
def test_an_ended_run_loses_nothing_and_the_next_goes_on_at_once(live_shop, tmp_path, ending, code, read_again):
    with start_crawl(tmp_path) as first:
        assert live_shop.halfway.wait(120)
        first.send_signal(ending)
        assert "Traceback" not in first.communicate()[1]
    assert first.returncode == code
    assert pricedawn_command("-C", tmp_path, "crawl").returncode == 0
    assert len(records("-C", tmp_path, "export", "prices", "--format", "jsonl")) == PAGES
    assert len(live_shop.paths("/p/")) <= PAGES + read_again


def test_a_second_run_beside_a_live_one_adds_no_load(live_shop, tmp_path):
    with start_crawl(tmp_path) as first, start_crawl(tmp_path) as second:
        summaries = [run.communicate()[0] for run in (first, second)]
    assert all(f"{PAGES} of {PAGES}" in summary for summary in summaries)
    assert len(live_shop.paths()) == len(set(live_shop.paths()))
    assert min(live_shop.gaps()) >= 0.03

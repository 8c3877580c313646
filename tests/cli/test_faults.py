"""The real command under kills and hostile servers."""

import random
import resource
import subprocess
import threading
from collections import Counter
from contextlib import closing
from itertools import accumulate, count

import pytest

from tests.support.builders import settings_text
from tests.support.command import COMMAND, environment, pricedawn_command, records
from tests.support.hostile import turn_hostile
from tests.support.shop import Shop, product_page, products

PAGES = 120
MEMORY_CAP = 512 << 20


@pytest.fixture
def shops(tmp_path, cleanup):
    def open_shops(*names, delay=0):
        opened = {name: cleanup.enter_context(closing(Shop())) for name in names}
        sites = "\n".join(f'{name} = "{shop.url}"' for name, shop in opened.items())
        (tmp_path / "pricedawn.toml").write_text(settings_text(sites, crawl=f"delay = {delay}\nmax_minutes = 5"))
        return list(opened.values())

    return open_shops


def prices_by_site(folder):
    return Counter(row["site"] for row in records("-C", folder, "export", "prices", "--format", "jsonl"))


def test_kills_at_random_moments_lose_nothing_and_repeat_little(shops, tmp_path):
    market, due, served = shops("lila", "faro", delay=0.02), threading.Event(), count(1)
    moments = set(accumulate(random.Random(7).choices(range(15, 50), k=4)))

    def page(request):
        if next(served) in moments:
            due.set()
        return product_page(request.path.replace("/p/", "S"))

    for shop in market:
        shop.publish(dict.fromkeys(products(PAGES), page))
    for _ in moments:
        before = [len(shop.paths("/p/")) - len(set(shop.paths("/p/"))) for shop in market]
        with subprocess.Popen([*COMMAND, "-C", tmp_path, "crawl"], env=environment(), stderr=subprocess.DEVNULL) as run:
            in_time = due.wait(120)
            run.kill()
        assert in_time
        assert run.returncode == -9
        due.clear()
        after = [len(shop.paths("/p/")) - len(set(shop.paths("/p/"))) for shop in market]
        assert all(again - earlier <= 25 for earlier, again in zip(before, after, strict=True))
    assert pricedawn_command("-C", tmp_path, "crawl").returncode == 0
    assert prices_by_site(tmp_path) == {"lila": PAGES, "faro": PAGES}
    assert len(records("-C", tmp_path, "export", "offers", "--format", "jsonl")) == 2 * PAGES


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


def test_hostile_input_is_refused_under_a_memory_cap_and_costs_no_other_page(shops, tmp_path):
    pages, sitemap, packed = shops("pages", "sitemap", "packed")
    hostile = turn_hostile(pages, sitemap, packed)

    # One thread of OpenBLAS: it reserves memory for each core.
    done = pricedawn_command(
        "-C", tmp_path, "crawl", env={"OPENBLAS_NUM_THREADS": "1"}, preexec_fn=cap_memory, timeout=600
    )

    assert done.returncode == 0
    assert "MemoryError" not in done.stdout + done.stderr
    assert all(len(pages.paths(path)) == 1 for path in hostile)
    assert prices_by_site(tmp_path) == {"pages": 3, "sitemap": 3, "packed": 3}

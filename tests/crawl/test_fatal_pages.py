import multiprocessing
import os
from contextlib import closing

import pytest

from pricedawn.jobs.crawl import page_reader
from pricedawn.local.night import LocalNight
from pricedawn.local.workspace import open_workspace
from pricedawn.model.status import SiteState
from tests.support.clock import FakeClock
from tests.support.shop import products


def crawl_and_die_at(folder, now, fatal):
    def parse(body, url, *rest, sound=page_reader.read_page, **more):
        if url.endswith(fatal):
            os._exit(139)
        return sound(body, url, *rest, **more)

    page_reader.read_page = parse
    context = open_workspace(folder, FakeClock(now))
    with closing(context.store):
        LocalNight(context).run()


@pytest.fixture
def deaths(market, tmp_path):
    def count(*fatal):
        market.configure()
        for number in range(20):
            arguments = (tmp_path, market.clock.now(), fatal)
            worker = multiprocessing.get_context("spawn").Process(target=crawl_and_die_at, args=arguments)
            worker.start()
            worker.join()
            if not worker.exitcode:
                return number
        pytest.fail("every worker died")

    return count


def test_a_page_that_kills_its_worker_is_found_recorded_and_skipped(market, shop, deaths):
    shop.publish(products(6))
    assert deaths("/p/2") == 3
    assert (len(market.offers()), market.status().failures) == (5, {"fatal": 1})
    assert market.status().state is SiteState.DONE

import threading

from pricedawn.local.crew_status import crew_lines
from pricedawn.local.pressure import MAX_HOSTS, Readings, next_host_limit
from pricedawn.model.machine import Shortage
from pricedawn.model.status import SiteState
from tests.support.shop import product_page, products

PLENTY = {"load_a_core": 0.5, "free_memory": 2**32, "free_disk": 2**34}


def test_a_shortage_halves_the_hosts_and_calm_brings_them_back_by_steps():
    assert next_host_limit(MAX_HOSTS, 120, Readings(**PLENTY | {"load_a_core": 9}).shortage) == 60
    assert next_host_limit(6, 6, Shortage.MEMORY) == 5
    assert next_host_limit(60, 60, Readings(**PLENTY).shortage) == 85


def test_short_of_memory_the_crawl_takes_few_hosts_at_a_time_and_still_finishes(market):
    begun, most_at_once, lock = set(), [0], threading.Lock()

    def page(request):
        with lock:
            (begun.add if request.path == "/p/0" else begun.discard)(request.server)
            most_at_once[0] = max(most_at_once[0], len(begun))
        return product_page(request.path)

    shops = [market.shop().publish({"/p/0": page, "/p/1": page}) for _ in range(12)]
    market.configure("\n".join(f's{n} = "{shop.url}"' for n, shop in enumerate(shops)))
    market.crawl(gauge=lambda _: Readings(**PLENTY | {"free_memory": 1000}))
    assert most_at_once[0] <= 5
    assert all(len(market.offers(f"s{n}")) == 2 for n in range(12))
    assert "Memory ran short" in " ".join(crew_lines(market.context))


def test_a_filling_disk_stops_the_crawl_cleanly_and_the_next_run_goes_on(market, shop):
    shop.publish(products(200))
    market.configure(crawl="delay = 30")
    market.crawl(gauge=lambda _: Readings(**PLENTY | ({"free_disk": 1000} if shop.paths("/p/") else {})))
    assert market.status().state is SiteState.UNFINISHED
    assert "disk was nearly full" in " ".join(crew_lines(market.context))
    market.crawl(gauge=lambda _: Readings(**PLENTY))
    assert shop.paths("/p/") == list(products(200))

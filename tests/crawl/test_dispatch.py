from pricedawn.jobs.crawl.dispatch import Round, pending_hosts


def test_the_host_that_waited_longest_is_next_so_that_shedding_starves_none(market):
    lila, faro, nueva = (market.shop() for _ in range(3))
    for site in (f'faro = "{faro.url}"', f'lila = "{lila.url}"'):
        market.configure(site)
        market.crawl()
    context = market.configure(f'lila = "{lila.url}"\nfaro = "{faro.url}"\nnueva = "{nueva.url}"')
    market.clock.advance(days=1)
    pending = pending_hosts(context, Round(context.today, market.clock.now()))
    assert [f"http://{each.host}" for each in pending] == [nueva.url, faro.url, lila.url]

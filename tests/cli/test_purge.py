from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.morning.report import make_report
from pricedawn.jobs.offers.spells import to_file
from pricedawn.store.tables import all_tables
from pricedawn.store.tables.offers import FILED_SPELLS, OFFERS, PRICES
from pricedawn.store.tables.pages import PLANS
from tests.support.builders import gtin
from tests.support.command import pricedawn_command
from tests.support.shop import product_page


def traces(context, key):
    lasting = [table for table in all_tables() if table is not PLANS]  # a plan expires by itself
    items = [table.name for table in lasting for item in context.store.scan(table) if key in str(table.key(item))]
    return items + [name for name in context.files.names(".") if key in name]


def test_a_removed_site_keeps_its_history_until_it_is_purged(market, shop, tmp_path):
    def pricedawn(*arguments):
        return pricedawn_command("-C", tmp_path, *arguments, input="")

    (tmp_path / "catalog.csv").write_text(f"sku,title,gtin,price\nA,Nuestro,{gtin(1)},9000\n")
    faro = market.shop()
    for each in (shop, faro):
        each.publish({"/p": product_page("S", gtin=gtin(1))})
    context = market.configure(f'lila = "{shop.url}"\nfaro = "{faro.url}"')
    market.crawl()
    match_all(context, load_catalog(context).products)
    make_report(context, load_catalog(context))
    gone, kept = market.key("faro"), market.key("lila")
    before = traces(context, kept)
    assert "Remove its line first" in pricedawn("purge", "faro", "--yes").stderr

    market.configure()
    assert "faro" in pricedawn("export", "prices").stdout
    assert "pricedawn purge" in pricedawn("status").stdout
    assert pricedawn("purge", "faro").returncode == 1  # nobody said yes
    (offer,) = context.store.query(OFFERS, gone)
    context.store.put(FILED_SPELLS, to_file(offer, offer.spells))
    context.store.put(PRICES, [offer.point(context.today)])
    assert {"offer", "spells", "price"} <= set(traces(context, gone))

    assert "1 price point" in pricedawn("purge", "faro", "--yes").stdout
    assert (traces(context, gone), traces(context, kept)) == ([], before)
    assert "Every stored site is still in the settings" in pricedawn("purge", "faro", "--yes").stderr

"""How many daytime requests each site will get, for the estimate of a month's bill."""

from datetime import timedelta

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.sites import load_sites
from pricedawn.jobs.watch.due import checks_in, interval_of, is_crawled_rival, timed_watchlists
from pricedawn.jobs.watch.pages import pages_by_site
from pricedawn.language.errors import UserError
from pricedawn.model.watch import MAX_DAYTIME_REQUESTS


def checks_a_day(context: Context) -> dict[str, int]:
    """Give the most checks that each watchlist has in a day, by its key."""
    return {each.key: checks_in(timedelta(days=1), interval_of(context, each)) for each in timed_watchlists(context)}


def daytime_requests_a_day(context: Context) -> dict[str, int]:
    """Give each watched site's requests, by its key. Where its pages are not known yet, the limit is assumed."""
    watchlists = timed_watchlists(context)
    rivals = filter(is_crawled_rival, load_sites(context))
    sites = [site for site in rivals if any(watchlist.follows(site.name) for watchlist in watchlists)]
    if not sites:
        return {}
    try:
        catalog = load_catalog(context)
    except UserError:
        return {site.key: MAX_DAYTIME_REQUESTS for site in sites}
    requests = {site.key: MAX_DAYTIME_REQUESTS for site in sites if not site.record.night}
    checks = checks_a_day(context)
    for site, pages in pages_by_site(context, catalog, watchlists):
        reads_by_page: dict[str, int] = {}
        for watchlist, keys in pages.items():
            for key in keys:
                reads_by_page[key] = max(reads_by_page.get(key, 0), checks[watchlist])
        requests[site.key] = min(sum(reads_by_page.values()), MAX_DAYTIME_REQUESTS)
    return requests

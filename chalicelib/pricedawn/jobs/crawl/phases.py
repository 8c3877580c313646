"""Take a site through its night, from wherever the last worker left it."""

from dataclasses import replace

from pricedawn.jobs.crawl.absences import settle_absences
from pricedawn.jobs.crawl.barcodes import read_missing_barcodes
from pricedawn.jobs.crawl.lists import open_list, read_list
from pricedawn.jobs.crawl.merge_turn import merge_if_due
from pricedawn.jobs.crawl.pages import PageRound
from pricedawn.jobs.crawl.planning import plan_night
from pricedawn.jobs.crawl.recognising import recognise_site
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.site import Phase


def go_through_phases(visit: Visit) -> None:
    """Do what is left of the site's night. Each phase sets the next one, and saves."""
    if visit.night.phase is Phase.START:
        _start(visit)
    if visit.night.phase is Phase.LIST:
        _read_platform_list(visit)
    if visit.night.phase is Phase.SITEMAPS:
        plan_night(visit)
        visit.save()
    if visit.night.phase is Phase.PAGES:
        _read_pages(visit)
    read_missing_barcodes(visit)
    merge_if_due(visit)


def _start(visit: Visit) -> None:
    merge_if_due(visit)  # here too, since a large site's night may never reach its end
    recognise_site(visit)
    if open_list(visit):
        _enter(visit, Phase.LIST)
    else:
        _enter(visit, Phase.SITEMAPS)


def _read_platform_list(visit: Visit) -> None:
    """Read the list, and plan the pages that it leaves open. If it can't be relied on, fall back on the sitemaps."""
    if read_list(visit) and settle_absences(visit):
        visit.save()
    else:
        _enter(visit, Phase.SITEMAPS)


def _read_pages(visit: Visit) -> None:
    PageRound(visit).run()
    visit.night = replace(visit.night, planned=0, cursor=0)  # the barcodes make a plan of their own
    _enter(visit, Phase.BARCODES)


def _enter(visit: Visit, phase: Phase) -> None:
    visit.night = replace(visit.night, phase=phase)
    visit.save()

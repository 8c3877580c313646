"""A site's night, from wherever the last worker left it."""

from dataclasses import replace

from pricedawn.jobs.crawl.absences import settle_absences
from pricedawn.jobs.crawl.barcodes import read_barcodes
from pricedawn.jobs.crawl.lists import open_list, read_list
from pricedawn.jobs.crawl.pages import PageRound
from pricedawn.jobs.crawl.planning import ONE_AT_A_TIME, plan_night
from pricedawn.jobs.crawl.recognising import recognise_site
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.jobs.offers.merging import merge_duplicates
from pricedawn.model.site import Phase
from pricedawn.platforms.lists import LACKING_BARCODES

_MERGE_EVERY_DAYS = 30


def go_through_phases(visit: Visit) -> None:
    if visit.night.phase is Phase.START:
        _merge_if_due(visit)  # a large site's night may never reach its end
        recognise_site(visit)
        _enter(visit, Phase.LIST if open_list(visit) else Phase.SITEMAPS)
    if visit.night.phase is Phase.LIST:
        if read_list(visit):
            settle_absences(visit)
            visit.save()
        else:
            _enter(visit, Phase.SITEMAPS)
    if visit.night.phase is Phase.SITEMAPS:
        plan_night(visit)
        visit.save()
    if visit.night.phase is Phase.PAGES:
        PageRound(visit).run()
        visit.night = replace(visit.night, planned=0, cursor=0)
        _enter(visit, Phase.BARCODES)
    if (cursor := visit.night.list_cursor) and cursor.counted and cursor.api in LACKING_BARCODES:
        read_barcodes(visit, cursor.api)
        visit.save()
    _merge_if_due(visit)


def _enter(visit: Visit, phase: Phase) -> None:
    visit.night = replace(visit.night, phase=phase)
    visit.save()


def _merge_if_due(visit: Visit) -> None:
    last, day = visit.record.merged_on, visit.night.day
    if last and (day - last).days < _MERGE_EVERY_DAYS:
        return
    with ONE_AT_A_TIME:
        visit.check_lease()
        merge_duplicates(visit.context, visit.site.key, visit.checkpoint)
    visit.record = replace(visit.record, merged_on=day)

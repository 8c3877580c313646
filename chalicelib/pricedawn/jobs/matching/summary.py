"""How today's matching went, for the morning."""

from pricedawn.jobs.context import Context
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.match import MatchingRecord, MatchingSummary
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.matches import MATCHING, RERANKER


def matched_sites(context: Context) -> list[Site]:
    """List the sites whose offers are matched: all but our own."""
    return [site for site in load_sites(context) if site.settings.role != "own"]


def matching_records(context: Context) -> dict[str, MatchingRecord]:
    """Read each site's last matching, by its key."""
    return {record.site: record for record in context.store.query(MATCHING, CONTROL)}


def matching_summary(context: Context) -> MatchingSummary:
    sites = matched_sites(context)
    of_today = {key: record for key, record in matching_records(context).items() if record.day == context.today}
    finished = [of_today[site.key] for site in sites if site.key in of_today]
    reranker = context.store.get(RERANKER, CONTROL, "reranker") if context.settings.matching.reranker else None
    return MatchingSummary(
        unfinished_sites=tuple(site.name for site in sites if site.key not in of_today),
        text_precision=finished[0].text_precision if finished else None,
        labelled_pairs=finished[0].labelled_pairs if finished else 0,
        reranker_problem=reranker.problem if reranker and reranker.day == context.today else None,
    )

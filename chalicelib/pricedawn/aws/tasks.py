"""Which jobs are due besides the crawl. Each has a stamp of its inputs, and runs once for each stamp."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta

from pricedawn.aws.deployment import Deployment
from pricedawn.aws.queues import QueueName, send
from pricedawn.aws.tickets import Tickets
from pricedawn.aws.timetable import Timetable
from pricedawn.jobs.crawl.refusals import next_visit
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.address import digest
from pricedawn.model.fleet import Fleet, Ticket
from pricedawn.model.site import Phase
from pricedawn.store import file_names

CATALOG, PRICE_LISTS, MORNING = "catalog", "price-lists", "morning"
TAUGHT = "taught"  # the result of a match that changed what is known of the market, which the other sites must hear

_LAST_CALL = timedelta(minutes=30)  # before the morning, sites are matched as far as they have been read
_MORNING_WAITS = timedelta(minutes=15)  # for matching, and then names the sites that are not done
_STARTS_WITHIN = timedelta(minutes=30)
_MOST_OUT = 40


@dataclass(frozen=True)
class DueJob:
    name: str  # the job, then ":" and what it is for
    stamp: str
    queue: QueueName = "work"


def send_tasks(deployment: Deployment, fleet: Fleet, times: Timetable, known: Mapping[str, Ticket]) -> None:
    tickets = Tickets(deployment.store, deployment.context.clock)
    out = {name for name, ticket in known.items() if ticket.stamp and ticket.is_out(times.now)}
    for task in due_tasks(deployment, fleet, times, known):
        if task.name in out or (task.queue == "work" and len(out) >= _MOST_OUT):
            continue
        if ticket := tickets.issue(task.name, _STARTS_WITHIN, stamp=task.stamp):
            send(deployment.stack, tickets, task.queue, ticket)
            out.add(task.name)


def due_tasks(deployment: Deployment, fleet: Fleet, times: Timetable, known: Mapping[str, Ticket]) -> list[DueJob]:
    def undone(tasks: list[DueJob]) -> list[DueJob]:
        return [task for task in tasks if task.name not in known or known[task.name].done != task.stamp]

    due: list[DueJob] = []
    for step in _steps(deployment, times, known):
        due += undone(step)
        if any(task.name not in known or not known[task.name].problem for task in due):
            break  # only a job that has failed lets the later ones go ahead without it
    if fleet.since <= times.morning <= times.now and not (due and _can_wait(times)):
        due += undone([DueJob(MORNING, str(times.day), "morning")])
    return due


def _steps(deployment: Deployment, times: Timetable, known: Mapping[str, Ticket]) -> Iterator[list[DueJob]]:
    """What `pricedawn report` does before it writes, in the same order. Each step may count on the tickets before."""
    wanted, sites = deployment.context.settings, load_sites(deployment.context)
    settings = digest(deployment.settings_file.hex())
    lists = _price_lists_stamp(deployment, settings, sites, times)
    catalog = DueJob(CATALOG, _catalog_stamp(deployment, settings, sites, times, known.get(CATALOG)))
    yield [catalog, *([DueJob(PRICE_LISTS, lists)] if lists else [])]
    if not (products := known[CATALOG].result):
        return
    shops = [site for site in sites if site.settings.role != "own" and not site.settings.price_list]
    yield (matching := list(_matching(shops, digest(settings, products), times)))
    if len(matching) < len(shops):
        return
    market = digest(times.day, settings, products, *(task.stamp for task in matching))
    if len(shops) > 1 and any(known[task.name].result == TAUGHT for task in matching):
        yield [DueJob(f"rematch:{site.key}", market) for site in shops]
    last_inputs = digest(market, _is_last_call(times))
    yield [DueJob("demand", last_inputs), *([DueJob("rerank", market)] if wanted.matching.reranker else [])]
    if any(site.settings.role == "supplier" for site in sites):
        yield [DueJob("suppliers", digest(last_inputs, lists))]


def _catalog_stamp(
    deployment: Deployment, settings: str, sites: list[Site], times: Timetable, last: Ticket | None
) -> str:
    """A catalogue at a URL gives no sign of a change, so it is read as the day begins and before the morning."""
    wanted = deployment.context.settings
    names = filter(None, (wanted.shop.catalog, wanted.catalog.costs, wanted.catalog.sales, file_names.CATALOG_UPLOAD))
    changes = [deployment.bucket.modified_at(name) for name in names if ":" not in name]
    own = [site.record.night.ended_at for site in sites if site.settings.role == "own" and site.record.night]
    retry = times.now.hour if last and last.problem else None
    return digest(settings, times.day, _is_last_call(times), retry, *changes, *own)


def _price_lists_stamp(deployment: Deployment, settings: str, sites: list[Site], times: Timetable) -> str | None:
    """They are read as the day begins, as a laptop's crawl does, and again when one in the bucket changes."""
    names = [site.settings.price_list for site in sites if site.settings.price_list and not site.record.paused]
    changes = [deployment.bucket.modified_at(name) for name in names if ":" not in name]
    return digest(settings, times.day, *names, *changes) if names else None


def _matching(sites: list[Site], inputs: str, times: Timetable) -> Iterator[DueJob]:
    for site in sites:
        night = site.record.night if site.record.night and site.record.night.day == times.day else None
        rests = site.rests_until(times.day) or times.day < (next_visit(site.record) or times.day)
        if not times.is_open or rests or (night and night.phase is Phase.OVER):
            progress = digest(night and night.read, night and night.offers)
        elif _is_last_call(times):
            progress = "still being read"
        else:
            continue
        yield DueJob(f"match:{site.key}", digest(inputs, times.day, progress))


def _is_last_call(times: Timetable) -> bool:
    return times.now >= times.morning - _LAST_CALL


def _can_wait(times: Timetable) -> bool:
    return times.now < min(times.morning + _MORNING_WAITS, times.ends - _MORNING_WAITS)

"""The lines that open a report, and those about sites and the catalogue."""

from collections.abc import Iterator
from dataclasses import dataclass

from pricedawn.model.comparison import Standing, Verdict
from pricedawn.model.morning import ChangeKind, Morning, Reach
from pricedawn.model.rate import Rate
from pricedawn.model.status import SiteState, SiteStatus
from pricedawn.report.wording import Wording


@dataclass(frozen=True, slots=True)
class SiteLine:
    name: str
    url: str
    fine: bool
    state: str
    detail: str


def subject(morning: Morning, words: Wording) -> str:
    counts = {verdict.value: words.number(count) for verdict, count in morning.counts.items()}
    answer = words("subject.answer", None, **counts) if known(morning) else words("subject.nothing")
    if losses := len(morning.changes[ChangeKind.NEW_LOSS]):
        answer += f" ({words('subject.new_losses', losses)})"
    if morning.reach is not Reach.FULL:
        night = words(f"subject.{morning.reach}")
        answer = f"{answer}; {night}" if morning.reach is Reach.PARTIAL else f"{night}; {answer}"
    return words("subject.line", shop=morning.shop, day=words.day(morning.day), answer=answer)


def known(morning: Morning) -> int:
    return len(morning.comparisons) - morning.counts[Verdict.UNKNOWN]


def headline(morning: Morning, words: Wording) -> str:
    if losses := morning.counts[Verdict.LOSE]:
        return words("headline.lose", losses)
    return words("headline.none" if known(morning) else "headline.nothing")


def workload(morning: Morning, words: Wording) -> str:
    lists = {"lower": morning.to_lower, "raise": morning.to_raise, "stuck": morning.stuck}
    return " · ".join(words(f"headline.{key}", len(items)) for key, items in lists.items() if items) or words(
        "headline.idle"
    )


def coverage(morning: Morning, words: Wording) -> str:
    total = len(morning.comparisons)
    share = words.percent(known(morning) / (total or 1))
    return words("section.covered", known=words.number(known(morning)), total=words.number(total), share=share)


def notices(morning: Morning, words: Wording) -> list[str]:
    """What the reader must know before trusting a figure."""
    return [*_night_notices(morning, words), *morning.notices, *_catalog_notices(morning, words)]


def _night_notices(morning: Morning, words: Wording) -> Iterator[str]:
    if morning.reach is Reach.PARTIAL:
        unread = [f"{site.name} ({_state(site, words).lower()})" for site in morning.rivals if not site.read_in_full]
        yield words("notice.partial", len(unread), total=len(morning.rivals), sites=_some(unread, words))
    elif morning.reach is not Reach.FULL:
        yield words(f"notice.{morning.reach}")
    if not morning.rivals:
        yield words("notice.no_rivals")
    if unfinished := morning.matching.unfinished_sites:
        yield words("notice.matching", sites=_some(list(unfinished), words))
    if problem := morning.matching.reranker_problem:
        yield words("notice.reranker", problem=problem)
    quotes = (quote for item in morning.comparisons for quote in item.quotes)
    if unconverted := sorted({quote.currency for quote in quotes if quote.standing is Standing.NO_RATE}):
        yield words("notice.no_rate", currencies=_some(unconverted, words))


def _catalog_notices(morning: Morning, words: Wording) -> Iterator[str]:
    catalog = morning.catalog
    if catalog.fallback:
        yield words("notice.fallback", why=words.cause(catalog.fallback))
    if not catalog.products:
        yield words("notice.empty_catalog")
    if catalog.old and catalog.updated_at:
        yield words("notice.old_catalog", (morning.made_at - catalog.updated_at).days)
    if catalog.problems:
        yield words("notice.problems", len(catalog.problems))


def _some(names: list[str], words: Wording, most: int = 5) -> str:
    rest = f" {words('section.more', len(names) - most)}" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def basis(morning: Morning, words: Wording) -> list[str]:
    """What the figures rest on: the catalogue's age, exchange rates and the precision of matching."""
    size, updated, matching = len(morning.catalog.products), morning.catalog.updated_at, morning.matching
    age = words("section.catalog_age", size, moment=words.moment(updated)) if updated else None
    lines = [f"{words('section.catalog')}: {age or words('section.catalog_size', size)}"]
    rates = (*morning.rates, *(morning.opportunities.rates if morning.opportunities else ()))
    lines += [rate_line(rate, words) for rate in dict.fromkeys(rates)]
    if matching.text_precision is not None:
        lines.append(words("section.precision", matching.labelled_pairs, share=words.percent(matching.text_precision)))
    return lines


def rate_line(rate: Rate, words: Wording) -> str:
    value = words.number(rate.value, "#,##0.######")
    line = words("section.rate", currency=rate.currency, value=value, ours=words.currency)
    origin = f"{rate.source.capitalize()}, {words.day(rate.day)}" if rate.day else words("section.own_rate")
    return f"{line} ({origin})"


def site_lines(morning: Morning, words: Wording) -> list[SiteLine]:
    """Those in trouble first."""
    return [
        SiteLine(site.name, site.url, site.read_in_full, _state(site, words), " · ".join(_facts(site, words)))
        for site in sorted(morning.sites, key=lambda site: site.read_in_full)
    ]


def _state(site: SiteStatus, words: Wording) -> str:
    if site.hold:
        return words("site.held")
    partly = site.state is SiteState.DONE and not site.read_in_full
    return words("site.partial") if partly else words.label("state", site.state)


def _facts(site: SiteStatus, words: Wording) -> Iterator[str]:
    if site.role == "supplier":
        yield words("site.supplier")
    if hold := site.hold:
        yield words(f"site.{hold.alarm}", struck=words.number(hold.struck), checked=words.number(hold.checked))
        yield words("site.held_until", day=words.day(hold.until))
    if site.next_visit and site.refused_nights > 1:
        yield words("site.left_alone", site.refused_nights, day=words.day(site.next_visit))
    if site.detail:
        yield words.cause(site.detail)
    if site.due:
        yield words("site.pages", read=words.number(site.read), due=words.number(site.due))
    counts = {"offers": site.offers, "failed": sum(site.failures.values()), "sitemaps": len(site.failed_sitemaps)}
    yield from (words(f"site.{key}", count) for key, count in counts.items() if count)
    if site.paused_until:
        yield words("site.waits", moment=words.moment(site.paused_until))
    if site.last_read_at:
        yield words("site.last_read", moment=words.moment(site.last_read_at))
    elif not site.read:
        yield words("site.never_read")
    if site.rests_until:
        yield words("site.rests", day=words.day(site.rests_until))

"""The lines that open a report, and those about sites and the catalogue."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.model.comparison import Standing, Verdict
from pricedawn.model.coverage import CoverageState
from pricedawn.model.morning import ChangeKind, Morning, PriceIndex, Reach
from pricedawn.model.rate import Rate
from pricedawn.model.status import SiteState, SiteStatus
from pricedawn.report import deals, rival_notices
from pricedawn.report.margin_lines import margin_sentence
from pricedawn.report.sentences import hold_phrase
from pricedawn.report.wording import Wording

_MOST_NAMES = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteLine:
    name: str
    url: str
    tone: str  # the colour of its state
    state: str
    detail: str
    went_well: bool  # it was read, and nothing failed


def subject(morning: Morning, words: Wording) -> str:
    """Write the email's subject: the counts of verdicts, and whether the night fell short."""
    if _count_known(morning):
        counts = {verdict.value: words.number(count) for verdict, count in morning.counts.items()}
        answer = words("subject.answer", None, **counts)
    else:
        answer = words("subject.nothing")
    new_losses = morning.changes[ChangeKind.NEW_LOSS]
    if new_losses:
        answer += f" ({words('subject.new_losses', len(new_losses))})"
    if morning.reach is Reach.PARTIAL:
        answer = f"{answer}; {words('subject.partial')}"
    elif morning.reach is not Reach.FULL:
        answer = f"{words(f'subject.{morning.reach}')}; {answer}"
    return words("subject.line", shop=morning.shop, day=words.day(morning.day), answer=answer)


def headline(morning: Morning, words: Wording) -> str:
    losses = morning.counts[Verdict.LOSE]
    if losses:
        return words("headline.lose", losses)
    if _count_known(morning):
        return words("headline.none")
    return words("headline.nothing")


def workload(morning: Morning, words: Wording) -> str:
    """Say how many prices there are to lower and to raise, and how many can't win. Each product counts once."""
    if not morning.shows_advice:
        return coverage(morning, words)
    actions = morning.actions
    counts = {"lower": len(actions.to_defend), "raise": len(actions.to_raise), "stuck": len(actions.stuck)}
    phrases = [words(f"headline.{key}", count) for key, count in counts.items() if count]
    return " · ".join(phrases) or words("headline.idle")


def margin(morning: Morning, words: Wording) -> str:
    return margin_sentence(morning.margin, words)


def coverage(morning: Morning, words: Wording) -> str:
    """Say how much of the catalogue has a verdict."""
    total = len(morning.comparisons)
    known = _count_known(morning)
    share = words.percent(known / max(total, 1))
    return words("section.covered", known=words.number(known), total=words.number(total), share=share)


def notices(morning: Morning, words: Wording) -> list[str]:
    """List what the reader must know before trusting a figure."""
    return [
        *filter(None, [morning.vat_gap]),
        *rival_notices.warnings(morning, words),
        *morning.notices,
        *_night_notices(morning, words),
        *_catalog_notices(morning, words),
    ]


def reservations(morning: Morning, words: Wording) -> list[str]:
    """List what the verdicts leave out that is no cause for a warning."""
    return [*rival_notices.reservations(morning, words), *deals.reservations(morning, words)]


def waiting_review(morning: Morning, words: Wording) -> str:
    """Say how many pairs wait for review, and what the answers could change. It is empty if none does."""
    review = morning.review
    if not review.pairs:
        return ""
    parts = [words("review.pairs", review.pairs)]
    if review.verdicts_at_stake:
        parts.append(words("review.verdicts", review.verdicts_at_stake))
    elif not review.from_pasted_urls:
        parts.append(words("review.no_verdict"))
    if review.new_losses:
        parts.append(words("review.losses", review.new_losses))
    if review.from_pasted_urls:
        parts.append(words("review.from_pasted_urls", review.from_pasted_urls))
    if review.with_suppliers:
        parts.append(words("review.suppliers", review.with_suppliers))
    return " ".join(parts)


def basis(morning: Morning, words: Wording) -> list[str]:
    """Say what the figures rest on: the catalogue's age, exchange rates and the precision of matching."""
    size = len(morning.catalog.products)
    if morning.catalog.updated_at:
        catalog = words("section.catalog_age", size, moment=words.moment(morning.catalog.updated_at))
    else:
        catalog = words("section.catalog_size", size)
    lines = [f"{words('section.catalog')}: {catalog}"]

    rates = list(morning.rates)
    if morning.opportunities:
        rates += morning.opportunities.rates
    lines += [rate_line(rate, words) for rate in dict.fromkeys(rates)]

    matching = morning.matching
    if matching.text_precision is not None:
        lines.append(words("section.precision", matching.labelled_pairs, share=words.percent(matching.text_precision)))
    return lines


def index_line(index: PriceIndex, words: Wording) -> str:
    """Give the whole shop's index, with what it is measured against and its trend."""
    value = words.number(index.value, "#,##0.0")
    trend = words.points(index.trend)
    if trend:
        value += f" ({trend})".replace(" ", "\N{NO-BREAK SPACE}")
    return words("section.index_line", value=value)


def index_verdict(index: PriceIndex) -> Verdict:
    """Judge an index as a price is judged against its rival's, to give it its colour."""
    return Verdict.of(Decimal(index.value), Decimal(100))


def rate_line(rate: Rate, words: Wording) -> str:
    """Write an exchange rate, with where it came from."""
    line = words("section.rate", currency=rate.currency, value=words.factor(rate.value), ours=words.currency)
    if rate.day:
        return f"{line} ({rate.source.capitalize()}, {words.day(rate.day)})"
    return f"{line} ({words('section.own_rate')})"


def site_lines(morning: Morning, words: Wording) -> list[SiteLine]:
    """Describe each site's night, those in trouble first."""
    return [
        SiteLine(
            name=site.name,
            url=site.url,
            tone=_site_tone(site),
            state=_site_state(site, words),
            detail=" · ".join(_site_facts(site, words)),
            went_well=_went_well(site),
        )
        for site in sorted(morning.sites, key=lambda site: not site.coverage.is_trouble)
    ]


def _count_known(morning: Morning) -> int:
    return len(morning.comparisons) - morning.counts[Verdict.UNKNOWN]


def _night_notices(morning: Morning, words: Wording) -> Iterator[str]:
    if not morning.rivals:
        yield words("notice.no_rivals")
    matching = morning.matching
    if matching.unfinished_sites:
        yield words("notice.matching", sites=_first_few(matching.unfinished_sites, words))
    if matching.reranker_problem:
        yield words("notice.reranker", problem=words.cause(matching.reranker_problem))
    quotes = (quote for comparison in morning.comparisons for quote in comparison.quotes)
    without_rate = {quote.currency for quote in quotes if quote.standing is Standing.NO_RATE}
    if without_rate:
        yield words("notice.no_rate", currencies=_first_few(sorted(without_rate), words))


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


def _first_few(names: Sequence[str], words: Wording) -> str:
    """List the first names, and say how many more there are."""
    text = ", ".join(names[:_MOST_NAMES])
    if len(names) > _MOST_NAMES:
        text += f" {words('section.more', len(names) - _MOST_NAMES)}"
    return text


def _went_well(site: SiteStatus) -> bool:
    faults = (site.hold_to_show, site.failures, site.failed_sitemaps, site.coverage.unidentified_pages)
    return site.coverage.state is CoverageState.READ and site.state is SiteState.DONE and not any(faults)


def _site_tone(site: SiteStatus) -> str:
    if site.coverage.is_trouble:
        return "warn"
    if site.coverage.state is CoverageState.READ:
        return "win"
    return "unknown"


def _site_state(site: SiteStatus, words: Wording) -> str:
    """Say how the night went: in the crawl's words if it was cut short, or else by the prices obtained."""
    if site.hold_to_show:
        return words("site.held")
    if site.is_price_list and site.state is SiteState.UNREACHABLE:
        return words("site.unusable_list")
    if site.state is SiteState.DONE or site.coverage.state in (CoverageState.BLIND, CoverageState.SET_ASIDE):
        return words(f"coverage.{site.coverage.state}")
    return words.label("state", site.state)


def _site_facts(site: SiteStatus, words: Wording) -> Iterator[str]:
    if site.role == "supplier":
        yield words("site.supplier")
    if site.hold_to_show:
        yield hold_phrase(site.hold_to_show, words)
    if site.next_visit and site.refused_nights > 1:
        yield words("site.left_alone", site.refused_nights, day=words.day(site.next_visit))
    cause = site.detail
    if site.coverage.is_trouble and not site.hold_to_show:
        cause = site.coverage.cause
    if cause:
        yield words.cause(cause)
    yield from _site_counts(site, words)
    yield from _site_dates(site, words)


def _site_counts(site: SiteStatus, words: Wording) -> Iterator[str]:
    coverage = site.coverage
    # A night that broke off counts only what it had asked for, and "2 of 2" would read as a whole one.
    seems_whole = coverage.is_trouble and coverage.priced_offers == coverage.expected_offers
    if coverage.expected_offers and not seems_whole:
        priced = words.number(coverage.priced_offers)
        yield words("site.priced", priced=priced, expected=words.number(coverage.expected_offers))
    if coverage.priced_pages:
        yield words("site.priced_pages", coverage.priced_pages)
    if coverage.unidentified_pages:
        yield words("site.unidentified", coverage.unidentified_pages)
    failed_pages = sum(site.failures.values())
    if failed_pages:
        yield words("site.failed", failed_pages)
    if site.failed_sitemaps:
        yield words("site.sitemaps", len(site.failed_sitemaps))


def _site_dates(site: SiteStatus, words: Wording) -> Iterator[str]:
    if site.paused_until:
        yield words("site.waits", moment=words.moment(site.paused_until))
    if site.coverage.last_priced_on:
        yield words("site.last_priced", day=words.day(site.coverage.last_priced_on))
    if site.rests_until:
        yield words("site.rests", day=words.day(site.rests_until))

"""Opportunities in words: what the page, the sheet and the weekly email all say."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.model.opportunity import UNSETTLED, Opportunities, Opportunity, OpportunityKind
from pricedawn.model.status import SiteStatus
from pricedawn.report.arithmetic import margin_text, worked_sums
from pricedawn.report.demand_names import source_in_words
from pricedawn.report.overview import rate_line
from pricedawn.report.pairings import caution, why_matched
from pricedawn.report.sentences import hold_phrase
from pricedawn.report.wording import Wording

_TONE_OF_SECTION = {"add": "win", "save": "tie", "threat": "lose", "gap": "warn", UNSETTLED: "unknown"}
_MOST_KEYWORDS = 3


@dataclass(frozen=True)
class OpportunitySection:
    key: str  # in the word files
    tone: str  # its colour in the templates
    rows: list[Opportunity]


@dataclass(frozen=True, kw_only=True)
class OpportunityText:
    figure: str  # the one that the row is ranked by
    caption: str
    facts: list[tuple[str, str | None]]  # each with its link
    remarks: list[str]
    caution: str  # that it rests on a text match, if it does
    tie: str  # what else ties its two listings, if it doesn't
    sums: list[str]


def sections(opportunities: Opportunities) -> list[OpportunitySection]:
    """Group the rows as they are shown. Every section is there, even if it is empty."""
    rows: dict[str, list[Opportunity]] = {key: [] for key in _TONE_OF_SECTION}
    for row in opportunities.rows:
        rows[row.section].append(row)
    return [OpportunitySection(key, tone, rows[key]) for key, tone in _TONE_OF_SECTION.items()]


def summary(opportunities: Opportunities, words: Wording) -> str:
    """Say how many there are of each kind, for the email's subject."""
    counts = [words(f"buying_count.{section.key}", len(section.rows)) for section in _settled_sections(opportunities)]
    return ", ".join(counts) or words("buying.nothing")


def headline(opportunities: Opportunities, words: Wording) -> str:
    """Give the best news: losses that a cheaper supplier turns into wins, or else the first section that has rows."""
    new_wins = sum(1 for row in opportunities.rows if row.winning_price)
    if new_wins:
        return words("buying.headline_wins", new_wins)
    settled = _settled_sections(opportunities)
    if not settled:
        return words("buying.headline_none")
    return words(f"buying_headline.{settled[0].key}", len(settled[0].rows))


def notices(opportunities: Opportunities, words: Wording) -> Iterator[str]:
    """Say which suppliers, exchange rates and sources of demand are missing."""
    for site in opportunities.unread_suppliers:
        cause = _why_unread(site, words).removesuffix(".")  # the notice has its own full stop
        key = "buying.held" if site.hold else "buying.unread"
        yield words(key, site=site.name, cause=cause)
    if opportunities.unmatched_sites:
        yield words("buying.unmatched", sites=", ".join(opportunities.unmatched_sites))
    if opportunities.missing_rates:
        yield words("buying.no_rate", currencies=", ".join(opportunities.missing_rates))
    for source in opportunities.demand_sources:
        if source.state == "failed":
            yield words("buying.source_failed", cause=words.cause(source.detail or ""))
        elif source.state == "stale":
            yield words("buying.source_stale", source=source_in_words(source.name, words), day=source.day)


def demand_line(opportunities: Opportunities, words: Wording) -> str:
    """Name the sources of demand that count, each with its day."""
    used = []
    for source in opportunities.demand_sources:
        if source.used and source.day:
            used.append(f"{source_in_words(source.name, words)} ({words.day(source.day)})")
    if not used:
        return words("buying.no_demand")
    return words("buying.demand_from", sources=", ".join(dict.fromkeys(used)))


def basis(opportunities: Opportunities, words: Wording) -> list[str]:
    """Say what the figures rest on."""
    rates = [rate_line(rate, words) for rate in opportunities.rates]
    return [words("buying.basis"), demand_line(opportunities, words), *rates, *left_out(opportunities, words)]


def left_out(opportunities: Opportunities, words: Wording) -> Iterator[str]:
    """Count the rows that buyers have answered, and the pairs that wait for them."""
    if opportunities.answered:
        yield words("buying.answered", opportunities.answered)
    if opportunities.questions:
        yield words("buying.questions", len(opportunities.questions))


def entry(row: Opportunity, vat: Decimal, words: Wording) -> OpportunityText:
    """Put one row into words, for the page and the email."""
    figure, caption = _figure_and_caption(row, words)
    return OpportunityText(
        figure=figure,
        caption=caption,
        facts=list(_facts(row, words)),
        remarks=list(remarks(row, words)),
        caution=caution(row, words),
        tie=why_matched(row.pairing, words) if row.pairing and not row.pairing.method.rests_on_text else "",
        sums=list(worked_sums(row, vat, words)),
    )


def remarks(row: Opportunity, words: Wording) -> Iterator[str]:
    """Say what a buyer should know besides the figures."""
    if row.winning_price:
        yield words("buying.turns", price=words.money(row.winning_price))
    if row.is_threat:
        yield f"{_bad_news(row, words)} {_other_supplier(row, words)}"
    elif row.obstacle:
        yield words(f"obstacle.{row.obstacle}", currency=row.supplier_currency)


def note(row: Opportunity, words: Wording) -> str | None:
    """Give the remarks and the caution as one text, for a cell."""
    return " ".join(filter(None, [*remarks(row, words), caution(row, words)])) or None


def demand_phrase(row: Opportunity, words: Wording) -> str:
    """Name the keywords behind a product's rank, or the lists behind a keyword's."""
    if row.kind is OpportunityKind.UNCOVERED_KEYWORD:
        ranks = [rank for keyword in row.keywords for rank in keyword.ranks]
        places = [words("buying.place", place=place, source=source_in_words(name, words)) for name, place in ranks]
        return " · ".join(list(dict.fromkeys(places))[:_MOST_KEYWORDS])
    if not row.keywords:
        return ""
    quoted = [words("buying.quoted", text=keyword.text) for keyword in row.keywords[:_MOST_KEYWORDS]]
    return words("buying.searched", keywords=", ".join(quoted))


def _why_unread(site: SiteStatus, words: Wording) -> str:
    if site.hold:
        return hold_phrase(site.hold, words)
    if site.detail:
        return words.cause(site.detail)
    return words.label("state", site.state)


def _settled_sections(opportunities: Opportunities) -> list[OpportunitySection]:
    return [section for section in sections(opportunities) if section.rows and section.key != UNSETTLED]


def _figure_and_caption(row: Opportunity, words: Wording) -> tuple[str, str]:
    if row.kind is OpportunityKind.NEW_PRODUCT and row.at_market:
        caption = "buying.after_fees" if row.at_market.fees else "buying.margin"
        return margin_text(row.at_market.margin_after_fees, words), words(caption)
    if row.saving:
        return words.money(row.saving), words("buying.saved")
    if row.kind is OpportunityKind.PRICE_RISE and row.cost and row.was:
        rise = row.cost.total / row.was.total - 1
        return words.percent(rise, signed=True), words("buying.dearer")
    if row.kind is OpportunityKind.STOCK_OUT:
        return words("buying.out"), ""
    return "", ""


def _facts(row: Opportunity, words: Wording) -> Iterator[tuple[str, str | None]]:
    if row.supplier and row.cost:
        yield words("buying.buy", site=row.supplier, price=words.money(row.cost.total)), row.supplier_url
    elif row.supplier:
        yield row.supplier, row.supplier_url
    if row.market_price:
        yield words("buying.sell", site=row.market_site, price=words.money(row.market_price)), row.market_url
    if row.rivals:
        yield words("buying.rivals", row.rivals, in_stock=words.number(row.rivals_in_stock)), None
    demand = demand_phrase(row, words)
    if demand:
        yield demand, None


def _bad_news(row: Opportunity, words: Wording) -> str:
    """Say that the supplier raised its price, or ran out."""
    day = words.day(row.since) if row.since else None
    if row.was and row.cost:
        return words("buying.rose", was=words.money(row.was.total), price=words.money(row.cost.total), day=day)
    if day:
        return words("buying.ran_out", day=day)
    return words("buying.is_out")


def _other_supplier(row: Opportunity, words: Wording) -> str:
    if not row.next_supplier:
        return words("buying.no_other")
    return words("buying.other", site=row.next_supplier, price=words.money(row.next_cost))

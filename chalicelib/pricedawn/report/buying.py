"""Opportunities in words: what the page, the sheet and the weekly email all say."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.model.opportunity import Opportunities, Opportunity, OpportunityKind
from pricedawn.report.arithmetic import arithmetic, share
from pricedawn.report.overview import rate_line
from pricedawn.report.wording import Wording

_PARTS = {
    OpportunityKind.NEW_PRODUCT: "add",
    OpportunityKind.CHEAPER_SUPPLY: "save",
    OpportunityKind.PRICE_RISE: "threat",
    OpportunityKind.STOCK_OUT: "threat",
    OpportunityKind.UNCOVERED_KEYWORD: "gap",
}
_TONES = {"add": "win", "save": "tie", "threat": "lose", "gap": "warn", "open": "unknown"}
_MOST_KEYWORDS = 3


@dataclass(frozen=True)
class OpportunitySection:
    key: str
    tone: str
    rows: list[Opportunity]


@dataclass(frozen=True, kw_only=True)
class OpportunityText:
    figure: str  # the one that the row is ranked by
    caption: str
    facts: list[tuple[str, str | None]]  # each with its link
    remarks: list[str]
    sums: list[str]


def parts(found: Opportunities) -> list[OpportunitySection]:
    """The four kinds, even when empty, and last the rows that lack their figure."""
    rows: dict[str, list[Opportunity]] = {key: [] for key in _TONES}
    for row in found.rows:
        rows[_PARTS[row.kind] if row.settled else "open"].append(row)
    return [OpportunitySection(key, tone, rows[key]) for key, tone in _TONES.items()]


def summary(found: Opportunities, words: Wording) -> str:
    counts = [words(f"buying_count.{part.key}", len(part.rows)) for part in parts(found)[:-1] if part.rows]
    return ", ".join(counts) or words("buying.nothing")


def headline(found: Opportunities, words: Wording) -> str:
    if turned := sum(bool(row.winning_price) for row in found.rows):
        return words("buying.headline_wins", turned)
    first = next((part for part in parts(found)[:-1] if part.rows), None)
    return words(f"buying_headline.{first.key}", len(first.rows)) if first else words("buying.headline_none")


def notices(found: Opportunities, words: Wording) -> Iterator[str]:
    for site in found.unread_suppliers:
        yield words("buying.unread", site=site.name, cause=site.detail or words.label("state", site.state))
    if found.unmatched_sites:
        yield words("buying.unmatched", sites=", ".join(found.unmatched_sites))
    if found.missing_rates:
        yield words("buying.no_rate", currencies=", ".join(found.missing_rates))
    for source in found.demand_sources:
        if source.state == "failed":
            cause = (source.detail or "").removeprefix(f"{source.name}: ")
            yield words("buying.source_failed", source=source.name, cause=cause)
        elif source.state == "stale":
            yield words("buying.source_stale", source=source.name, day=source.day)


def demand_line(found: Opportunities, words: Wording) -> str:
    used = [f"{it.name} ({words.day(it.day)})" for it in found.demand_sources if it.used and it.day]
    return words("buying.demand_from", sources=", ".join(used)) if used else words("buying.no_demand")


def basis(found: Opportunities, words: Wording) -> list[str]:
    return [words("buying.basis"), demand_line(found, words), *(rate_line(rate, words) for rate in found.rates)]


def entry(row: Opportunity, vat: Decimal, words: Wording) -> OpportunityText:
    figure, caption = _figure(row, words)
    return OpportunityText(
        figure=figure,
        caption=caption,
        facts=list(_facts(row, words)),
        remarks=list(remarks(row, words)),
        sums=list(arithmetic(row, vat, words)),
    )


def remarks(row: Opportunity, words: Wording) -> Iterator[str]:
    """What a buyer should know besides the figures."""
    if row.winning_price:
        yield words("buying.turns", price=words.money(row.winning_price))
    if _PARTS[row.kind] == "threat":
        yield _threat(row, words)
    elif row.obstacle:
        yield words(f"obstacle.{row.obstacle}", currency=row.supplier_currency)


def demand_phrase(row: Opportunity, words: Wording) -> str:
    """The keywords behind a product's rank, or the lists behind a keyword's."""
    if row.kind is OpportunityKind.UNCOVERED_KEYWORD:
        ranks = [rank for keyword in row.keywords for rank in keyword.ranks][:_MOST_KEYWORDS]
        return " · ".join(words("buying.place", place=place, source=name) for name, place in ranks)
    texts = ", ".join(words("buying.quoted", text=keyword.text) for keyword in row.keywords[:_MOST_KEYWORDS])
    return texts and words("buying.searched", keywords=texts)


def _figure(row: Opportunity, words: Wording) -> tuple[str, str]:
    if row.kind is OpportunityKind.NEW_PRODUCT and (sale := row.at_market):
        return share(sale.margin_after_fees, words), words("buying.after_fees" if sale.fees else "buying.margin")
    if row.saving:
        return words.money(row.saving), words("buying.saved")
    if row.kind is OpportunityKind.PRICE_RISE and row.cost and row.was:
        return words.percent(row.cost.total / row.was.total - 1, signed=True), words("buying.dearer")
    return (words("buying.out") if row.kind is OpportunityKind.STOCK_OUT else ""), ""


def _facts(row: Opportunity, words: Wording) -> Iterator[tuple[str, str | None]]:
    if row.supplier:
        cost = words.money(row.cost.total) if row.cost else None
        yield (words("buying.buy", site=row.supplier, price=cost) if cost else row.supplier), row.supplier_url
    if row.market_price:
        yield words("buying.sell", site=row.market_site, price=words.money(row.market_price)), row.market_url
    if row.rivals:
        yield words("buying.rivals", row.rivals, in_stock=words.number(row.rivals_in_stock)), None
    if phrase := demand_phrase(row, words):
        yield phrase, None


def _threat(row: Opportunity, words: Wording) -> str:
    day = words.day(row.since) if row.since else None
    if row.was and row.cost:
        was, cost = words.money(row.was.total), words.money(row.cost.total)
        news = words("buying.rose", was=was, price=cost, day=day)
    else:
        news = words("buying.ran_out" if day else "buying.is_out", day=day)
    other = "buying.other" if row.next_supplier else "buying.no_other"
    return f"{news} {words(other, site=row.next_supplier, price=words.money(row.next_cost))}"

"""The History page's views of the summary, of the changes, and of one product."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import partial

from babel.numbers import get_currency_precision

from pricedawn.compare.period_tallies import cheapest_step
from pricedawn.jobs.history.period_answers import count_changes, figures_now_and_before, rival_indices
from pricedawn.jobs.history.selection import Selection
from pricedawn.model.comparison import Verdict
from pricedawn.model.market_history import MarketChange, MarketChangeKind, OfferHistory, ProductHistory, step_on
from pricedawn.model.period import Period
from pricedawn.model.period_figures import PeriodFigures
from pricedawn.report.deals import promotion_name
from pricedawn.report.period_summary import figure_rows, index_row
from pricedawn.report.wording import Wording
from pricedawn.text.names import name_key, search_for
from pricedawn.web.call import PageCall
from pricedawn.web.line_chart import Series, line_chart

_ROWS_PER_PAGE = 50
_MOST_CHANGES = 10_000  # that can be paged through: all before a page are in memory
_COLOURS = 7
_DASHES = 3


def summary(call: PageCall, selection: Selection) -> Mapping[str, object]:
    words = call.words
    now, before = figures_now_and_before(selection)
    earlier_indices = rival_indices(selection, before.period)
    names = selection.history.site_names
    by_rival = [
        index_row(names[site], index, earlier_indices.get(site), words)
        for site, index in rival_indices(selection, now.period).items()
        if site in names
    ]
    return {
        "now": now,
        "before": before,
        "rows": figure_rows(now, before, words),
        "by_rival": sorted(by_rival, key=lambda row: name_key(row.name)),
        **_summary_charts(now, words),
    }


def _summary_charts(figures: PeriodFigures, words: Wording) -> dict[str, object]:
    if not figures.mornings:
        return {}
    by_day = {morning.day: morning for morning in figures.mornings}
    days = Period(min(by_day), max(by_day)).each_day()
    mornings = [by_day.get(day) for day in days]
    verdicts = [
        Series(words(f"tally.{verdict}"), verdict, [each.counts.get(verdict, 0) if each else None for each in mornings])
        for verdict in (Verdict.WIN, Verdict.TIE, Verdict.LOSE)
    ]
    index = Series(words("period_summary.index"), "us", [each.index if each else None for each in mornings])
    return {
        "verdict_chart": line_chart(days, verdicts, words.number, including=0),
        "index_chart": line_chart(days, [index], partial(words.number, pattern="#,##0.0"), including=100),
    }


def changes(call: PageCall, selection: Selection) -> Mapping[str, object]:
    kind = next((kind for kind in MarketChangeKind if kind == call.query("kind")), None)
    who = call.query("who") if call.query("who") in ("rivals", "us") and not selection.rival else ""

    def is_wanted(change: MarketChange) -> bool:
        if kind and change.kind is not kind:
            return False
        return not who or who == ("rivals" if change.offer else "us")

    page_number = max(1, call.request.args.get("page", 1, type=int))
    found = count_changes(selection, most=min(page_number * _ROWS_PER_PAGE, _MOST_CHANGES), wanted=is_wanted)
    counts = {"": found.by_rivals + found.by_us, "rivals": found.by_rivals, "us": found.by_us}[who]
    total = counts[kind] if kind else counts.total()
    places = call.paginate(range(min(total, _MOST_CHANGES)), _ROWS_PER_PAGE)
    return {
        "kind": kind,
        "who": who,
        "kinds": {each: counts[each] for each in MarketChangeKind if counts[each] or each is kind},
        "every_kind": counts.total(),
        "changes": [found.newest[place] for place in places.items],
        "list_page": places,
        "left_out": total - places.total,
        "promotion_name": promotion_name,
    }


def product(call: PageCall, selection: Selection) -> Mapping[str, object]:
    """Chart the product that the address names. Without one, list those to choose from."""
    if not call.query("sku").strip():
        return {"choices": _choices(call, selection)}
    history = next(selection.products(), None)
    if not history:
        return {"choices": None, "chart": None}
    days = _known_days(selection, history)
    by_site = defaultdict(list)
    for offer in sorted(history.offers, key=lambda offer: name_key(offer.site_name)):
        by_site[offer.site].append(offer)
    rivals = [_rival_series(place, offers, days) for place, offers in enumerate(by_site.values())]
    own_steps = (step_on(history.own, day) for day in days)
    ours = Series(call.words("period_summary.us"), "us", [step.price if step else None for step in own_steps])
    lines = [ours, *rivals]
    urls = ["", *(offers[-1].url for offers in by_site.values())]
    smallest_coin = Decimal(10) ** -get_currency_precision(selection.history.currency)
    return {
        "choices": None,
        "chart": line_chart(days, lines, call.words.money, finest=smallest_coin),
        "sellers": list(zip(lines, urls, strict=True)),
    }


def _choices(call: PageCall, selection: Selection) -> object:
    products = (history.product for history in selection.products(with_offers=False))
    if selection.rival:
        products = (history.product for history in selection.products() if history.offers)
    if call.query("q"):
        is_found = search_for(call.query("q"))
        products = (each for each in products if is_found(name_key(each.searched_text)))
    return call.paginate(list(products), _ROWS_PER_PAGE)


def _known_days(selection: Selection, history: ProductHistory) -> list[date]:
    """List the period's days from the product's first step to the last morning, after which nothing is known."""
    began = min(steps[0].day for steps in (history.own, *(offer.steps for offer in history.offers)) if steps)
    period = selection.period
    return Period(max(began, period.first), min(period.last, selection.history.last_day or period.last)).each_day()


def _rival_series(place: int, offers: Sequence[OfferHistory], days: Sequence[date]) -> Series:
    steps = (cheapest_step(offers, day) for day in days)
    style = f"colour{place % _COLOURS} dash{place // _COLOURS % _DASHES}"
    return Series(offers[0].site_name, style, [step.price if step else None for step in steps])

"""What an alert says, in its readers' language, whichever way it travels."""

from pricedawn.model.alert import Alert, AlertLine
from pricedawn.report.clipping import clip
from pricedawn.report.deals import promotion_name
from pricedawn.report.wording import Wording


def headline(alert: Alert, words: Wording) -> str:
    if alert.is_test:
        return words("alert.test")
    return words("alert.headline", len(alert.lines))


def subject(alert: Alert, words: Wording) -> str:
    """Name the watchlist. A lone move is told in full, so that a phone's notice is enough."""
    if len(alert.lines) != 1 or alert.is_test:
        return words("alert.subject", watchlist=alert.watchlist, headline=headline(alert, words))
    line = alert.lines[0]
    return words(
        "alert.subject_of_one", watchlist=alert.watchlist, product=clip(line.title, 50), move=move(line, words)
    )


def move(line: AlertLine, words: Wording) -> str:
    """Say who moved, and from which price to which."""
    before = words.money(line.before)
    return words(f"alert.{line.kind}", site=line.site_name, before=before, after=words.money(line.after))


def price_notes(line: AlertLine, words: Wording) -> list[str]:
    """Say why the rival's page may show another figure than ours."""
    notes = []
    if line.promotion:
        notes.append(words("alert.promotion", promotion=promotion_name(line.promotion, words)))
    if line.asked:
        notes.append(words("evidence.asked", price=words.money(line.asked, line.asked_currency)))
    return notes


def our_side(line: AlertLine, words: Wording) -> list[str]:
    """Give the facts that go with the verdict."""
    facts = [words("alert.ours", price=words.money(line.our_price))]
    if line.best_site_name:
        facts.append(words("alert.best", site=line.best_site_name, price=words.money(line.best_price)))
    if line.with_shipping:
        facts.append(words("alert.with_shipping"))
    if line.cost is not None:
        facts.append(words("alert.cost", cost=words.money(line.cost)))
    if line.margin is not None:
        facts.append(words("alert.margin", margin=words.percent(line.margin, signed=line.margin < 0)))
    return facts


def plain_lines(line: AlertLine, words: Wording) -> list[str]:
    """Tell one move in plain text, all but its address."""
    what = move(line, words)
    if line.change is not None:
        what += f" ({words.percent(line.change, signed=True)})"
    return [
        f"{clip(line.title)} ({clip(line.sku, 60)})",
        " · ".join([what, *price_notes(line, words)]),
        " · ".join([words(f"verdict.{line.verdict}"), *our_side(line, words)]),
        words("alert.seen", when=words.moment(line.seen_at)),
    ]

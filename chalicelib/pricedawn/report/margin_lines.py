"""What the day's advice does to the margin, in words."""

from decimal import Decimal

from pricedawn.model.morning import MarginEffect
from pricedawn.report.wording import Wording


def margin_sentence(effect: MarginEffect | None, words: Wording) -> str:
    """Give the total, its share of those products' margin, and its two parts. It is empty if no price would change."""
    if effect is None:
        return ""
    key = "margin.by_sales" if effect.by_sales else "margin.by_unit"
    parts = [words(key, total=signed_money(effect.total, words))]
    if effect.margin_now and effect.margin_now > 0:
        parts.append(words("margin.share", share=words.percent(effect.total / effect.margin_now, signed=True)))
    if effect.from_cuts and effect.from_raises:
        cuts = signed_money(effect.from_cuts, words)
        parts.append(words("margin.parts", cuts=cuts, raises=signed_money(effect.from_raises, words)))
    return " ".join(parts)


def signed_money(amount: Decimal, words: Wording) -> str:
    sign = "−" if amount < 0 else "+"
    return f"{sign}{words.money(abs(amount))}"

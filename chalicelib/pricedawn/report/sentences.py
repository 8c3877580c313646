"""Verdicts, advice and evidence, in words."""

from pricedawn.model.comparison import Comparison, Gap, Quote, Standing, Verdict
from pricedawn.model.match import MatchMethod
from pricedawn.model.morning import Change
from pricedawn.report.wording import Wording


def reason_sentence(comparison: Comparison, words: Wording) -> str:
    why, witness = comparison.why_unknown, comparison.witness
    if why is None and comparison.best:
        price, gap = words.money(comparison.best_price), words.percent(comparison.gap or 0)
        return words(f"reason.{comparison.verdict}", site=comparison.best.site_name, price=price, gap=gap)
    if witness is None:
        return words(f"reason.{why}")
    key = "reason.rival_silent" if why is Gap.RIVAL_SILENT else "reason.nothing_counts"
    return words(key, site=witness.site_name, standing=standing_phrase(witness, words))


def standing_phrase(quote: Quote, words: Wording) -> str:
    if quote.standing is Standing.COUNTS:
        return words("standing.cleared" if quote.cleared else "standing.counts")
    return words(
        f"standing.{quote.standing}",
        doubts="; ".join(words.label("doubt", doubt) for doubt in quote.doubts),
        currency=quote.currency,
        day=words.day(quote.offer.seen_at.astimezone(words.zone).date()),
        seller=quote.offer.seller,
    )


def advice_sentence(comparison: Comparison, words: Wording) -> str:
    if not (advice := comparison.advice):
        return limits_sentence(comparison, words)
    if advice.price is None or comparison.product.price is None:
        action = words("advice.stay")
    else:
        direction = "lower" if advice.price < comparison.product.price else "raise"
        action = words(f"advice.{direction}_{advice.outcome}", price=words.money(advice.price))
    return " ".join(filter(None, (action, limits_sentence(comparison, words))))


def limits_sentence(comparison: Comparison, words: Wording) -> str:
    if not (advice := comparison.advice):
        return words("advice.left_alone") if comparison.verdict is Verdict.LOSE else ""
    notes = [words(f"limit.{limit}", floor=words.money(advice.floor)) for limit in advice.limits]
    if advice.against is not comparison.best:
        notes.insert(0, words("advice.against", site=advice.against.site_name, price=words.money(advice.against.price)))
    return " ".join(notes)


def match_phrase(quote: Quote, words: Wording) -> str:
    match = quote.match
    if quote.standing is Standing.SIMILAR:
        return ", ".join(words.label("difference", reason) for reason in match.reasons) or words("standing.similar")
    return words(f"method.{match.method}", score=f"{match.score:.0%}")


def parts_phrase(quote: Quote, words: Wording) -> str:
    """What the matcher compared. A conflict is left out, since `match_phrase` names it."""
    scores = quote.match.components
    if quote.match.method in (MatchMethod.GTIN, MatchMethod.PERSON) and quote.standing is not Standing.SIMILAR:
        return ""
    found = [
        words(f"part.{name}_{'same' if scores[name] == 1 else 'unsure'}")
        for name in ("brand", "model", "size")
        if scores.get(name)
    ]
    if "similarity" in scores:
        found.append(words("part.similarity", share=words.percent(max(scores["similarity"], 0))))
    return ", ".join(found)


def source_phrase(quote: Quote, words: Wording) -> str:
    return words.label("source", quote.offer.price_source or "none")


def asked_phrase(quote: Quote, words: Wording) -> str:
    """What the page itself shows, where we converted it or added VAT."""
    shown = quote.offer.price
    if not shown or (quote.currency == words.currency and words.money(shown) == words.money(quote.price)):
        return ""
    return words("evidence.asked", price=words.money(shown, quote.currency))


def our_size_phrase(quote: Quote, words: Wording) -> str:
    price = quote.price_at_our_size
    return words("evidence.our_size", price=words.money(price)) if price else ""


def change_sentence(change: Change, words: Wording) -> str:
    quote = change.quote
    if change.was is None:
        kind = "ours" if change.ours_was else "now"
    elif quote.standing is Standing.COUNTS and quote.price:
        kind = "cut" if quote.price < change.was else "rose"
    else:
        kind = "out" if quote.standing is Standing.OUT_OF_STOCK else "gone"
    was, ours = words.money(change.was or change.ours_was), words.money(change.comparison.product.price)
    return words(f"moved.{kind}", site=quote.site_name, was=was, price=words.money(quote.price), ours=ours)

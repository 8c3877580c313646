"""Verdicts, advice and evidence, in words."""

from decimal import Decimal

from pricedawn.model.comparison import Comparison, Gap, Limit, Quote, Standing, Verdict
from pricedawn.model.health import Hold
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.morning import Change, Morning
from pricedawn.model.offer import Availability
from pricedawn.model.other_prices import OtherPrice
from pricedawn.report.clipping import clip
from pricedawn.report.deals import promotion_name, terms_sentence
from pricedawn.report.habits import running_sale_sentence
from pricedawn.report.wording import Wording


def reason_sentence(comparison: Comparison, words: Wording) -> str:
    """Say why the product has its verdict, naming the rival that decides it or that leaves it unknown."""
    why_unknown = comparison.why_unknown
    if why_unknown is None and comparison.best:
        reason = words(
            f"reason.{comparison.verdict}",
            site=comparison.best.site_name,
            price=words.money(comparison.best_price),
            gap=words.percent(comparison.gap or 0),
        )
        return f"{reason} {terms_sentence(comparison, words)}".rstrip()
    quote = comparison.explaining_quote
    if quote is None:
        return words(f"reason.{why_unknown}")
    key = f"reason.{why_unknown}" if isinstance(why_unknown, Gap) else "reason.nothing_counts"
    return words(key, site=quote.site_name, standing=standing_phrase(quote, words), price=words.money(quote.price))


def standing_phrase(quote: Quote, words: Wording) -> str:
    """Say whether a rival's price counts, and if not, why."""
    if quote.standing is Standing.COUNTS:
        return words("standing.cleared" if quote.cleared else "standing.counts")
    if quote.awaits_review:
        return words("standing.awaits_review")
    return words(
        f"standing.{quote.standing}",
        doubts="; ".join(words.label("doubt", doubt) for doubt in quote.doubts),
        currency=quote.currency,
        day=words.day(quote.offer.seen_at.astimezone(words.zone).date()),
        seller=quote.offer.seller,
    )


def advice_sentence(comparison: Comparison, words: Wording) -> str:
    """Say what to do with our price, and what limited that advice."""
    advice = comparison.advice
    limits = limits_sentence(comparison, words)
    if not advice:
        return limits
    ours = comparison.product.price
    if advice.price is None or ours is None:
        action = words("advice.stay")
    else:
        direction = "lower" if advice.price < ours else "raise"
        action = words(f"advice.{direction}_{advice.outcome}", price=words.money(advice.price))
    return " ".join(filter(None, (action, limits)))


def rule_phrase(comparison: Comparison, words: Wording) -> str:
    """Name the rule behind a suggestion. It is empty if there is no advice."""
    advice = comparison.advice
    if not advice:
        return ""
    if advice.rule is None:
        return words("advice.shop_rule")
    return words("advice.rule", name=clip(advice.rule))


def limits_sentence(comparison: Comparison, words: Wording) -> str:
    """Say what held the advice back, why a loss has none, or that the rival's price is a sale. It may be empty."""
    advice = comparison.advice
    if not advice:
        return words("advice.left_alone") if comparison.verdict is Verdict.LOSE else ""
    notes = []
    if advice.follow != "lowest":
        notes.append(words(f"advice.follows_{advice.follow}", price=words.money(advice.followed)))
    elif advice.against is not comparison.best:
        notes.append(words("advice.against", site=advice.against.site_name, price=words.money(advice.against.price)))
    for limit in advice.limits:
        floor_is_named = limit is Limit.CANNOT_WIN and Limit.UNDER_FLOOR in advice.limits
        notes.append(words("limit.nor_win" if floor_is_named else f"limit.{limit}", floor=words.money(advice.floor)))
    if advice.sale:
        notes.append(running_sale_sentence(advice.against.site_name, advice.sale, words))
    return " ".join(notes)


def check_sentence(comparison: Comparison, words: Wording) -> str:
    """Give the rivals' titles to check before a price is changed: a match by name, and a cheaper pair in review."""
    advice = comparison.advice
    if not advice or not advice.price:
        return ""
    notes = []
    if advice.against.match.method.rests_on_text:
        notes.append(words("advice.by_name", site=advice.against.site_name, title=clip(advice.against.offer.title)))
    unsure = _cheapest_in_review(comparison, under=advice.price)
    if unsure:
        price = words.money(unsure.price)
        notes.append(words("advice.unsure", site=unsure.site_name, title=clip(unsure.offer.title), price=price))
    return " ".join(notes)


def _cheapest_in_review(comparison: Comparison, *, under: Decimal) -> Quote | None:
    cheaper = []
    for quote in comparison.quotes:
        on_sale = not quote.offer.withdrawn and quote.offer.availability is not Availability.OUT_OF_STOCK
        if quote.awaits_review and on_sale and quote.price and quote.price < under:
            cheaper.append(quote)
    return min(cheaper, key=lambda quote: quote.price or 0, default=None)


def match_phrase(quote: Quote, words: Wording) -> str:
    """Say how the offer was matched, or how a merely similar one differs."""
    match = quote.match
    if quote.is_equivalent:
        return words("method.equivalent", ratio=words.number(match.size_ratio or 1, "#,##0.###"))
    return why_phrase(match, words)


def why_phrase(match: Match, words: Wording) -> str:
    """Say what made a pair identical, or what keeps it from being so."""
    if match.kind is not MatchKind.IDENTICAL:
        differences = [words.label("difference", reason) for reason in match.reasons]
        without_differences = "method.unsure" if match.review else "standing.similar"
        return ", ".join(differences) or words(without_differences, score=f"{match.score:.0%}")
    return words(f"method.{match.method}", score=f"{match.score:.0%}")


def parts_phrase(quote: Quote, words: Wording) -> str:
    """Say what the matcher compared. A conflict is left out, since `match_phrase` names it."""
    if quote.match.method in (MatchMethod.GTIN, MatchMethod.PERSON) and quote.standing is not Standing.SIMILAR:
        return ""
    return components_phrase(quote.match, words)


def components_phrase(match: Match, words: Wording) -> str:
    """Put into words the components that are no conflict."""
    scores = match.components
    phrases = []
    for part in ("brand", "model", "size"):
        if scores.get(part) == 1:
            phrases.append(words(f"part.{part}_same"))
        elif scores.get(part):
            phrases.append(words(f"part.{part}_unsure"))
    if "similarity" in scores:
        phrases.append(words("part.similarity", share=words.percent(max(scores["similarity"], 0))))
    return ", ".join(phrases)


def source_phrase(quote: Quote, words: Wording) -> str:
    """Say where on the rival's site the price was read."""
    return file_phrase(quote, words) or words.label("source", quote.offer.price_source or "none")


def file_phrase(quote: Quote, words: Wording) -> str:
    """Name the file that gave the price. It is empty for a price that we read ourselves."""
    name = quote.offer.from_file
    return words("source.named_file", name=clip(name)) if name else ""


def asked_phrase(quote: Quote, words: Wording) -> str:
    """Give the price that the rival's page shows, if we converted it, added VAT or brought it to our size."""
    shown = quote.offer.price
    if not shown:
        return ""
    if quote.currency == words.currency and words.money(shown) == words.money(quote.shelf_price):
        return ""
    return words("evidence.asked", price=words.money(shown, quote.currency))


def our_size_phrase(quote: Quote, words: Wording) -> str:
    """Say what an offer of another size would cost at our size."""
    if not quote.price_at_our_size:
        return ""
    return words("evidence.our_size", price=words.money(quote.price_at_our_size))


def hold_phrase(hold: Hold, words: Wording) -> str:
    """Say why a site's prices are held in doubt, and until when."""
    why = words(f"site.{hold.alarm}", struck=words.number(hold.suspicious_offers), checked=words.number(hold.checked))
    until = words("site.held_until", day=words.day(hold.until))
    return f"{why} · {until}"


def changes_remark(morning: Morning, words: Wording) -> str:
    """Say why the list of changes is empty, or has no verdicts. Mostly there is nothing to say."""
    if morning.has_new_terms:
        return words("section.new_terms")
    if any(morning.changes.values()):
        return ""
    return words("section.no_changes")


def change_sentence(change: Change, words: Wording) -> str:
    """Say who moved since the last report, and from which price to which."""
    if change.promotion:
        return _promotion_sentence(change, change.promotion, words)
    quote = change.quote
    return words(
        _change_key(change),
        site=quote.site_name,
        was=words.money(change.was or change.ours_was),
        price=words.money(change.price),
        ours=words.money(change.comparison.product.price),
    )


def _promotion_sentence(change: Change, promotion: OtherPrice, words: Wording) -> str:
    name = promotion_name(promotion, words)
    return words(f"moved.{change.kind}", site=change.quote.site_name, promotion=name, price=words.money(change.price))


def _change_key(change: Change) -> str:
    quote = change.quote
    if change.was is None:
        return "moved.ours" if change.ours_was else "moved.now"
    if quote.standing is Standing.COUNTS and change.price:
        return "moved.cut" if change.price < change.was else "moved.rose"
    if quote.standing is Standing.OUT_OF_STOCK:
        return "moved.out"
    return "moved.gone"

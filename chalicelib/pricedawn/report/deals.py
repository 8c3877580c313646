"""What a shopper really pays, in words: promotions, shipping and equivalent listings."""

from dataclasses import replace

from pricedawn.model.comparison import Comparison, Deal, Quote, Standing, Verdict
from pricedawn.model.morning import Morning
from pricedawn.model.other_prices import OtherPrice
from pricedawn.report.clipping import clip
from pricedawn.report.wording import Wording

_MOST_PROMOTIONS = 6  # of one offer
_MOST_SITES_NAMED = 5


def terms_sentence(comparison: Comparison, words: Wording, *, mention_free_shipping: bool = True) -> str:
    """Say what a verdict rests on besides two shelf prices, and which promotion would turn it. Mostly it is empty."""
    best = comparison.best
    if comparison.verdict is Verdict.UNKNOWN or not best or not best.deal:
        return ""
    parts = []
    if best.is_equivalent:
        asked = words.money(best.offer.price, best.currency)
        parts.append(words("deal.equivalent", title=clip(best.offer.title), asked=asked))
    if best.deal.promotion:
        promotion = promotion_name(best.deal.promotion, words)
        key = "deal.counted_at_our_size" if best.is_equivalent else "deal.counted"
        parts.append(words(key, promotion=promotion, shelf=words.money(best.shelf_price)))
    if comparison.turned_by:
        parts.append(_turned_sentence(comparison, words))
    if comparison.our_shipping:
        if comparison.loses_on_the_shelf_alone:
            parts.append(words("deal.shelf_only", site=best.site_name))
        elif not _both_ship_free(comparison, best.deal):
            ours = our_sum_phrase(comparison, words)
            parts.append(words("deal.delivered", ours=ours, site=best.site_name, theirs=sum_phrase(best, words)))
        elif mention_free_shipping:
            parts.append(words("deal.both_free"))
    if comparison.verdict is not Verdict.LOSE and not comparison.turned_by:
        parts += _unread_promotions(comparison, words)[:1]
    return " ".join(parts)


def followed_terms_sentence(comparison: Comparison, followed: Quote, words: Wording) -> str:
    """Say what the price that a suggestion follows rests on. It is empty if that is just the two shelf prices."""
    if followed is not comparison.best:
        comparison = replace(comparison, best=followed, turned_by=None)
    return terms_sentence(comparison, words, mention_free_shipping=False)


def _both_ship_free(comparison: Comparison, their_deal: Deal) -> bool:
    return comparison.our_figure == comparison.product.price and their_deal.shipping == 0


def _unread_promotions(comparison: Comparison, words: Wording) -> list[str]:
    """Name the promotions that we can't work out. They move no figure, but should be seen before a raise."""
    return [
        words("deal.unread", site=quote.site_name, text=clip(note, 120))
        for quote in comparison.quotes
        if quote.standing is Standing.COUNTS
        for note in quote.offer.promotion_notes
    ]


def _turned_sentence(comparison: Comparison, words: Wording) -> str:
    """Name the promotion that would turn a win or a tie, if there is one."""
    quote = comparison.turned_by
    deal = quote and quote.best_deal
    if not (quote and deal and deal.promotion and comparison.our_figure):
        return ""
    return words(
        f"deal.would_{Verdict.of(comparison.our_figure, deal.total)}",
        site=quote.site_name,
        promotion=promotion_name(deal.promotion, words),
        price=_sum_of(deal, words),
        unit=_unit_name(quote, words),
    )


def _unit_name(quote: Quote, words: Wording) -> str:
    """Say what a deal's price is for: an equivalent listing's is brought to our size."""
    return words("deal.our_size" if quote.is_equivalent else "deal.one_unit")


def promotion_name(promotion: OtherPrice, words: Wording) -> str:
    """Name a promotion in the shop's own words, or else by what it asks of a shopper."""
    if promotion.label:
        return words("evidence.label", text=clip(promotion.label, 80))
    return words(f"price_kind.{promotion.kind}", quantity=promotion.min_quantity)


def promotion_lines(quote: Quote, words: Wording) -> list[str]:
    """Give a line for each of the offer's other prices, and for each promotion that we could not work out."""
    lines = []
    for deal in quote.deals[1 : _MOST_PROMOTIONS + 1]:
        if deal.promotion:
            key = "deal.line_counts" if deal is quote.deal and quote.standing is Standing.COUNTS else "deal.line"
            promotion = promotion_name(deal.promotion, words)
            lines.append(words(key, promotion=promotion, price=words.money(deal.price), unit=_unit_name(quote, words)))
    for note in quote.offer.promotion_notes[:_MOST_PROMOTIONS]:
        lines.append(words("deal.note", text=clip(note, 120)))
    return lines


def sum_phrase(quote: Quote, words: Wording) -> str:
    """Show how a rival's price and its shipping add up. It is empty unless shipping is compared."""
    if quote.deal and quote.shipping_unknown:
        return words("deal.sum_unknown", price=words.money(quote.price))
    if not quote.deal or quote.deal.shipping is None:
        return ""
    return _sum_of(quote.deal, words)


def our_sum_phrase(comparison: Comparison, words: Wording) -> str:
    """Show how our price and our shipping add up. It is empty unless shipping is compared."""
    price = comparison.product.price
    if not price or not comparison.our_shipping:
        return ""
    return _sum_of(Deal(price=price, shipping=comparison.our_shipping.on(price)), words)


def _sum_of(deal: Deal, words: Wording) -> str:
    price = words.money(deal.price)
    if deal.shipping is None:
        return price
    if not deal.shipping:
        return words("deal.sum_free", price=price)
    return words("deal.sum", price=price, shipping=words.money(deal.shipping), total=words.money(deal.total))


def reservations(morning: Morning, words: Wording) -> list[str]:
    """Say, in at most one line, how many verdicts a promotion would turn and whose shipping is unknown."""
    parts = []
    turned = sum(1 for comparison in morning.comparisons if comparison.turned_by)
    if turned:
        parts.append(words("deal.turned", turned))
    unknown: set[str] = set()
    for comparison in morning.comparisons:
        quotes = comparison.quotes
        unknown.update(
            quote.site_name for quote in quotes if quote.shipping_unknown and quote.standing is Standing.COUNTS
        )
    if unknown:
        names = sorted(unknown)
        sites = ", ".join(names[:_MOST_SITES_NAMED])
        if len(names) > _MOST_SITES_NAMED:
            sites += " " + words("section.more", len(names) - _MOST_SITES_NAMED)
        parts.append(words("deal.sites_unknown", sites=sites))
    return [" ".join(parts)] if parts else []

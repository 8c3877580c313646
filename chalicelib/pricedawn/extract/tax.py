"""Whether a page's prices lack tax, by its words and by what its markup says."""

from dataclasses import dataclass
from decimal import Decimal

from stringzilla import rfind

from pricedawn.extract.visible.elements import Mark, marks_of
from pricedawn.extract.visible.price import STRONG, PriceCandidate
from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.visible.view import ProductView
from pricedawn.extract.words import Cue, cues_in, is_only, may_hold, tokens
from pricedawn.formats.html.described import Described, agree
from pricedawn.formats.html.document import Document
from pricedawn.model.offer import Doubt, Listing, PriceSource
from pricedawn.model.reading import PageHints
from pricedawn.text.prices import MOST_TAX

_LEAST_TAX = Decimal("1.02")
_LINES_AROUND_HEADING = (5, 40)
_MAX_FOOTER_BYTES = 20_000
# There, sales tax is added at the till, and every shop's prices are without it.
_COUNTRIES_THAT_QUOTE_NET = ("US", "CA")
_CURRENCIES_THAT_QUOTE_NET = ("USD", "CAD")


@dataclass(frozen=True, slots=True, kw_only=True)
class StatedTax:
    """What the markup and the site's settings say of tax."""

    net_expected: bool
    in_markup: tuple[Listing, ...]  # those with a price
    net: frozenset[Decimal]  # the amounts that the markup says are without tax
    gross: frozenset[Decimal]
    net_by_footer: bool  # the page's footer says that prices lack tax


def stated_tax(markup: list[Described], state: Described | None, hints: PageHints, document: Document) -> StatedTax:
    """Gather what a page's markup says of tax. "Without tax" means nothing where a shop adds none to its prices."""
    priced = tuple(listing for source in markup for listing in source.listings if listing.price)
    net = frozenset(amount for source in markup for amount in source.net_prices)
    currencies = {listing.currency for listing in priced if listing.currency}
    quotes_net = not currencies.isdisjoint(_CURRENCIES_THAT_QUOTE_NET)
    if hints.country:
        quotes_net = hints.country in _COUNTRIES_THAT_QUOTE_NET and (quotes_net or not currencies)
    if quotes_net or (state and state.charges_no_tax):
        net = frozenset()
    gross = frozenset(amount for source in markup for amount in source.gross_prices)
    return StatedTax(
        net_expected=hints.net_expected,
        in_markup=priced,
        net=net,
        gross=gross,
        net_by_footer=not hints.net_expected and _footer_says_net(document),
    )


def _footer_says_net(document: Document) -> bool:
    """Whether a sentence of the footer ends by saying that prices lack tax, and none says that they have it.

    One that goes on, as in "precios sin IVA para Canarias", is about some shoppers only.
    """
    start = rfind(document.html, b"<footer")
    if start < 0:
        return False
    footer = document.html[start : start + _MAX_FOOTER_BYTES]
    if not may_hold(document.decode(footer), Cue.NET_NOTE):
        return False
    has_note = False
    screen = Screen(document.parse(start, start + _MAX_FOOTER_BYTES))
    for line, text in enumerate(screen.lines):
        for sentence in text.split(". "):
            cues = cues_in(sentence)
            if Cue.GROSS in cues and Cue.NET_NOTE not in cues:
                return False
            is_about_prices = Cue.NET_NOTE in cues and cues.isdisjoint((Cue.OTHER_AMOUNT, Cue.PARTLY))
            if is_about_prices and _ends_with_net_note(sentence) and not _is_hidden_or_a_switch(screen, line):
                has_note = True
    return has_note


def _ends_with_net_note(sentence: str) -> bool:
    words = tokens(sentence)
    return any(is_only(" ".join(words[start:]), Cue.NET_NOTE) for start in range(len(words)))


def _is_hidden_or_a_switch(screen: Screen, line: int) -> bool:
    element = screen.element(line)
    marks = marks_of(element.lineage())
    return element.node.tag in ("a", "button") or bool(marks & (Mark.HIDDEN | Mark.OPTION).value)


def differ_by_tax(net: Decimal | None, gross: Decimal | None) -> bool:
    """Whether the second amount could be the first with tax."""
    if not net or not gross:
        return False
    return net * _LEAST_TAX < gross <= net * MOST_TAX


def shows_the_wanted_side(listing: Listing, view: ProductView, tax: StatedTax) -> bool:
    """Whether the page shows the markup's price with tax added; or, for a site of net prices, with tax taken off."""
    if listing.price not in (tax.gross if tax.net_expected else tax.net):
        return False
    shown = view.shown
    if shown is None or shown.doubts or shown.currency not in (None, listing.currency):
        return False
    if tax.net_expected:
        return differ_by_tax(shown.price, listing.price) and not view.current[0].gross
    return differ_by_tax(listing.price, shown.price) and not _is_called_net(view, shown.price)


def lack_tax(listings: list[Listing], view: ProductView, tax: StatedTax, *, read_labels: bool = True) -> bool:
    """Whether the page's prices seem to be without tax. What holds for one variant holds for all."""
    prices = {listing.price for listing in listings if listing.price}
    if tax.net_expected or not prices:
        return False
    if not prices.isdisjoint(tax.net) and not prices & tax.gross:
        return not any(place.gross for price in prices for place in view.places_of(price))
    if prices.isdisjoint(tax.gross) and (_undercuts_gross_price(listings[0], tax) or _has_net_note(view, prices)):
        return True
    if tax.net_by_footer and prices.isdisjoint(tax.gross) and not _speaks_of_tax_included(view):
        return True
    if _markup_adds_tax(listings, tax):
        return True
    if not read_labels:
        return False
    return any(_is_called_net(view, price) for price in prices) or _starts_from_more(view, prices)


def _speaks_of_tax_included(view: ProductView) -> bool:
    """Whether a line near the heading says that a price has its tax."""
    cues_of_lines = (cues_in(view.screen.lines[line]) for line in view.screen.lines_within(*_LINES_AROUND_HEADING))
    return any(Cue.GROSS in cues and cues.isdisjoint((Cue.NET, Cue.NET_NOTE)) for cues in cues_of_lines)


def _undercuts_gross_price(listing: Listing, tax: StatedTax) -> bool:
    """Whether the page shows less than the markup's price with tax, by about a tax and with no sale to explain it."""
    if listing.price_source != PriceSource.VISIBLE or listing.was_price in tax.gross:
        return False
    return any(differ_by_tax(listing.price, gross) for gross in tax.gross)


def _markup_adds_tax(listings: list[Listing], tax: StatedTax) -> bool:
    """Whether the markup's lowest price is that of the platform's cheapest variant, with tax added."""
    in_state = [listing for listing in listings if listing.price and listing.price_source == PriceSource.EMBEDDED]
    if not in_state:
        return False
    stated = [other.price for other in tax.in_markup if other.price and other.currency == in_state[0].currency]
    if not stated:
        return False
    lowest = min(stated)
    if any(agree(lowest, listing.price) or agree(lowest, listing.was_price) for listing in listings):
        return False
    return differ_by_tax(min(listing.price for listing in in_state if listing.price), lowest)


def _starts_from_more(view: ProductView, prices: set[Decimal]) -> bool:
    """Whether the page's "from" price is no variant's, and could be the cheapest one's with tax."""
    if not view.current:
        return False
    best = view.current[0]
    if Doubt.RANGE not in best.doubts or best.score < STRONG or any(agree(best.amount, price) for price in prices):
        return False
    return differ_by_tax(min(prices), best.amount)


def _is_called_net(view: ProductView, price: Decimal) -> bool:
    """Whether the words beside the amount say that tax comes on top of it, or a higher one is called "with tax"."""
    places = view.places_of(price)
    if not places or any(place.gross for place in places):
        return False
    if not any(place.net for place in places):
        return any(other.gross and differ_by_tax(price, other.amount) for other in view.prices_beside(places[0]))
    # Between two amounts, "without tax" may mean either. Then it is the lower one's label.
    for other in view.candidates:
        is_lower_net_price = other.net and not other.former and price / MOST_TAX <= other.amount < price
        if is_lower_net_price and any(other.is_near(place) for place in places):
            return False
    has_gross_price = any(other.own and differ_by_tax(price, other.amount) for other in view.current)
    return has_gross_price or not _is_repeated_as_net(places)


def _is_repeated_as_net(places: list[PriceCandidate]) -> bool:
    """Whether a price is followed at once by the same "without tax", as it is for a product that bears none."""
    unlabelled_lines = {place.line for place in places if not place.labelled_net}
    return any(place.labelled_net and {place.line - 1, place.line - 2} & unlabelled_lines for place in places)


def _has_net_note(view: ProductView, prices: set[Decimal]) -> bool:
    """Whether a line of its own, near the heading, says that prices lack tax, and none says that they have it."""
    screen = view.screen
    start, end = screen.span(*_LINES_AROUND_HEADING)
    if screen.top is None or not may_hold(screen.text[start:end], Cue.NET_NOTE):
        return False
    amount_lines = {amount.line for amount in view.amounts}
    price_lines = {amount.line for amount in view.amounts if amount.price.amount in prices}
    has_note = False
    for line in screen.lines_within(*_LINES_AROUND_HEADING):
        cues = cues_in(screen.lines[line])
        if Cue.NET_NOTE not in cues:
            if Cue.GROSS in cues:
                return False
            continue
        labels_an_amount = not amount_lines.isdisjoint((line - 1, line, line + 1)) and len(amount_lines) > 1
        if line - 1 in price_lines and amount_lines.isdisjoint((line, line + 1)):
            labels_an_amount = False  # it stands under the price itself
        is_hidden = marks_of(screen.own_lineage(screen.element(line))) & Mark.HIDDEN.value
        if not labels_an_amount and not is_hidden and Cue.OTHER_AMOUNT not in cues and line < view.controls.end:
            has_note = True
    return has_note

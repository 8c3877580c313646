"""How a few product pages confirm a platform's list, or catch it lying. A night and a probe share these rules."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from decimal import Decimal

from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.money import money_field
from pricedawn.model.offer import Availability, Doubt, Listing
from pricedawn.model.platform import Agreement, ListedPrice, ListedProduct, ListSample
from pricedawn.text.prices import MOST_TAX

MAX_SAMPLES = 8  # the most pages that one check reads
_ENOUGH_TO_AGREE = 3
_ENOUGH_TO_CATCH = 2  # one may be a price that changed between the two requests
_ENOUGH_TO_CONFIRM_A_MOVE = 2
_MAX_PRICES_A_SAMPLE = 12  # samples are stored in the site's record, which must stay small
_ROUNDING_SHARE = Decimal("0.005")


def sample_of(product: ListedProduct, *, moved: bool = False) -> ListSample | None:
    """Give the product as a sample, or None if it has no price that could decide a verdict."""
    if not any(_could_decide(listing) for listing in product.listings):
        return None
    prices = [
        ListedPrice(amount=listing.price, variant_id=listing.variant_id, sku=listing.sku)
        for listing in product.listings
        if listing.price
    ]
    has_every_variant = product.is_complete or len(product.listings) >= len(product.variant_ids)
    return ListSample(
        url=product.url,
        currency=product.listings[0].currency,
        prices=tuple(prices[:_MAX_PRICES_A_SAMPLE]),
        has_every_price=has_every_variant and len(prices) <= _MAX_PRICES_A_SAMPLE,
        moved=moved,
    )


def _could_decide(listing: Listing) -> bool:
    return bool(listing.price) and not listing.doubts and listing.availability is not Availability.OUT_OF_STOCK


def compared(sample: ListSample, shown: Sequence[Listing], *, net_expected: bool) -> ListSample:
    """Give the sample with what the listings on its page say of it. One price that differs makes it disagree."""
    agreement = Agreement.UNCLEAR
    for listing in shown:
        listed = _listed_amounts(sample, listing)
        if not listing.price or not listed or not _is_comparable(sample, listing):
            continue
        is_same = any(is_same_price(amount, listing.price, net_expected=net_expected) for amount in listed)
        if is_same and Doubt.CONDITIONAL not in listing.doubts:
            agreement = Agreement.AGREES
        elif is_same:
            difference = Problem.of("list.conditional_on_page", url=sample.url, listed=_money(listed[0], sample))
            return replace(sample, agreement=Agreement.DISAGREES, difference=difference)
        elif _can_contradict(listing):
            difference = Problem.of(
                "list.other_on_page",
                url=sample.url,
                listed=_money(listed[0], sample),
                shown=_money(listing.price, sample),
            )
            return replace(sample, agreement=Agreement.DISAGREES, difference=difference)
    return replace(sample, agreement=agreement)


def _listed_amounts(sample: ListSample, listing: Listing) -> list[Decimal]:
    """Give the list's prices for the page's variant, one for each seller. If the page names none, any may be meant."""
    by_variant = [price for price in sample.prices if price.variant_id and price.variant_id == listing.variant_id]
    by_sku = [price for price in sample.prices if price.sku and price.sku == listing.sku]
    if by_variant or by_sku:
        return [price.amount for price in by_variant or by_sku]
    is_another_variant = listing.variant_id and len(sample.prices) > 1
    if is_another_variant or not sample.has_every_price:
        return []
    return [price.amount for price in sample.prices]


def _is_comparable(sample: ListSample, listing: Listing) -> bool:
    """Say whether the page's price is for the same goods and the same shoppers as the list's."""
    if Doubt.OTHER_COUNTRY in listing.doubts or listing.condition.second_hand:
        return False
    return listing.availability is not Availability.OUT_OF_STOCK and listing.currency in (None, sample.currency)


def is_same_price(listed: Decimal, shown: Decimal, *, net_expected: bool) -> bool:
    if net_expected and listed < shown <= listed * MOST_TAX:
        return True
    return abs(listed - shown) <= listed * _ROUNDING_SHARE


def _can_contradict(listing: Listing) -> bool:
    """Say whether the page's price is sure enough. One that differs from the page's own markup is what shoppers see."""
    return set(listing.doubts) <= {Doubt.SOURCES_DISAGREE}


def _money(amount: Decimal, sample: ListSample) -> str:
    return f"{money_field(amount, sample.currency)} {sample.currency or ''}".strip()


def next_to_read(samples: Sequence[ListSample], disputed_urls: Collection[str] = ()) -> ListSample | None:
    """Give the sample whose page comes next, or None once the check has its answer."""
    if lie_in(samples, disputed_urls) or (len(agreeing(samples)) >= _ENOUGH_TO_AGREE and not disagreeing(samples)):
        return None
    return next((sample for sample in samples if sample.agreement is None), None)


def lie_in(samples: Sequence[ListSample], disputed_urls: Collection[str] = ()) -> StoredProblem | None:
    """Say how the list was caught lying, if it was: by two pages, by one page twice, or by the only clear one."""
    against = disagreeing(samples)
    if not against:
        return None
    disagreed_before = against[0].url in disputed_urls
    is_only_evidence = all(sample.agreement for sample in samples) and not agreeing(samples)
    if len(against) >= _ENOUGH_TO_CATCH or disagreed_before or is_only_evidence:
        return against[0].difference
    return None


def confirm_moves(samples: Sequence[ListSample]) -> bool:
    """Say whether the pages show the new prices too, so that the shop changed them and its list did not break."""
    confirmed = [sample for sample in agreeing(samples) if sample.moved]
    return len(confirmed) >= _ENOUGH_TO_CONFIRM_A_MOVE and len(confirmed) > len(disagreeing(samples))


def agreeing(samples: Sequence[ListSample]) -> list[ListSample]:
    return [sample for sample in samples if sample.agreement is Agreement.AGREES]


def disagreeing(samples: Sequence[ListSample]) -> list[ListSample]:
    return [sample for sample in samples if sample.agreement is Agreement.DISAGREES]

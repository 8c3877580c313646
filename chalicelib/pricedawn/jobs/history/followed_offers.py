"""Bring the rivals' prices in the market's history up to date, for today's identical matches."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from msgspec.structs import replace as replace_fields

from pricedawn.compare import history_steps
from pricedawn.compare.changes import is_newly_listed
from pricedawn.compare.market import FRESH_FOR
from pricedawn.compare.quotes import Rival
from pricedawn.compare.still_holds import barcode_changed
from pricedawn.jobs.context import Context
from pricedawn.jobs.history import market_files
from pricedawn.jobs.history.market_archive import MarketArchive
from pricedawn.jobs.history.market_files import FollowedOffer, steps_key
from pricedawn.jobs.history.offer_history import offer_history
from pricedawn.jobs.history.trails import STORE_THREADS
from pricedawn.jobs.offers.health import HOLD_LASTS
from pricedawn.model.clock import is_in_the_future
from pricedawn.model.comparison import Comparison, Quote, Standing
from pricedawn.model.market_history import RivalStep, steps_through
from pricedawn.model.match import MatchKind
from pricedawn.model.morning import RejectedOffer
from pricedawn.model.offer import Doubt, Withdrawal
from pricedawn.model.period import DAY
from pricedawn.model.price_spells import PriceSpell
from pricedawn.model.product import Product
from pricedawn.store.tables.offers import OFFERS

READ_THE_PAST_FOR = timedelta(seconds=60)
"""The time allowed for reading the past of newly matched offers. What it leaves out is read on the next morning."""

FURTHEST_BACK = timedelta(days=3653)  # an imported price of more than ten years ago has a mistyped date
_OFFERS_PER_TASK = 50

Followed = Mapping[str, Sequence[FollowedOffer]]  # by SKU


@dataclass(slots=True)
class _Pair:
    """One of our products with an identical offer."""

    product: Product
    quote: Quote
    known: FollowedOffer | None
    spells: Sequence[PriceSpell] = ()
    shops_spells: Sequence[PriceSpell] = ()  # of all the shop's offers in hand: they tell on which days it was read
    has_whole_past: bool = False  # `spells` are all that the store has, and not only the latest

    @property
    def key(self) -> str:
        return steps_key(self.quote.offer.site, self.quote.offer.external_id)


class OfferFollower:
    def __init__(
        self,
        context: Context,
        archive: MarketArchive,
        *,
        rivals: Mapping[str, Rival],
        rejected: Mapping[str, Sequence[RejectedOffer]],
    ) -> None:
        """`rivals` are by site key, and `rejected` by SKU."""
        self._context = context
        self._archive = archive
        self._rivals = rivals
        self._rejected = rejected
        self._today = context.today
        self._now = context.clock.now()
        self._deadline = self._now + READ_THE_PAST_FOR
        self._last_day = archive.register.last_day or self._today
        self._last_made_at = archive.register.last_made_at or self._now

    def follow(self, comparisons: Sequence[Comparison], known: Followed) -> Followed:
        """Add the steps of these products' offers, and give the offers that belong to each one's history now."""
        pairs = {item.product.sku: list(_pairs_of(item, known[item.product.sku])) for item in comparisons}
        self._read_spells([pair for its_pairs in pairs.values() for pair in its_pairs])
        return {sku: self._follow_product(sku, its_pairs, known[sku]) for sku, its_pairs in pairs.items()}

    def stop_following(self, sku: str, known: Sequence[FollowedOffer]) -> list[FollowedOffer]:
        """End the offers of a product that left the catalogue. Their past stays."""
        by_offer = self._steps_by_offer(sku)
        for offer in known:
            self._end(by_offer, offer, Standing.STALE)
        self._archive.current.offers[sku] = market_files.encoded(by_offer)
        return [replace_fields(offer, ended=True) for offer in known]

    def _read_spells(self, pairs: Sequence[_Pair]) -> None:
        def read(some_pairs: Sequence[_Pair]) -> None:
            for pair in some_pairs:
                self._read_spells_of(pair)

        tasks = [pairs[start : start + _OFFERS_PER_TASK] for start in range(0, len(pairs), _OFFERS_PER_TASK)]
        with ThreadPoolExecutor(STORE_THREADS) as pool:
            list(pool.map(read, tasks))
        by_site: dict[str, list[PriceSpell]] = {}
        for pair in pairs:
            pair.shops_spells = shops_spells = by_site.setdefault(pair.quote.offer.site, [])
            shops_spells += pair.spells

    def _read_spells_of(self, pair: _Pair) -> None:
        """Read what happened since the last morning, which costs nothing for an offer that has not changed."""
        offer = pair.quote.offer
        if pair.quote.standing is Standing.LAPSED:
            return  # its prices may be another product's by now
        known = pair.known
        lacks_past = not known or known.ended or known.merges != offer.merges or self._archive.lost_steps
        since = self._last_day
        if lacks_past and self._context.clock.now() < self._deadline:
            pair.has_whole_past = True
            since = self._today - FURTHEST_BACK
        elif not known:
            return
        elif self._today - since > DAY:
            since -= FRESH_FOR + pair.quote.nights_off  # to see whether it fell silent while there was no morning
        is_held = Doubt.SITE_HELD in offer.doubts
        if is_held:
            offer = replace(offer, doubts=tuple(doubt for doubt in offer.doubts if doubt is not Doubt.SITE_HELD))
        spells = [spell for spell in offer_history(self._context.store, offer, since) if self._has_begun(spell)]
        if is_held:
            held_since = self._today - HOLD_LASTS
            spells = [replace(spell, doubted=spell.doubted or spell.first_day >= held_since) for spell in spells]
        pair.spells = spells

    def _has_begun(self, spell: PriceSpell) -> bool:
        if spell.began_at and is_in_the_future(spell.began_at, self._now):
            return False
        return spell.first_day <= self._today

    def _follow_product(self, sku: str, pairs: Sequence[_Pair], known: Sequence[FollowedOffer]) -> list[FollowedOffer]:
        if not pairs and not known:
            return []
        by_offer = self._steps_by_offer(sku)
        changed = False
        followed = []
        for pair in pairs:
            changed |= self._add_steps(pair, by_offer.setdefault(pair.key, []))
            followed.append(self._as_followed(pair))
        still_matched = {pair.known for pair in pairs}
        for offer in known:
            if offer in still_matched:
                continue
            ending = self._ending_of(sku, offer)
            changed |= self._end(by_offer, offer, ending or Standing.STALE)
            if ending:
                followed.append(replace_fields(offer, ended=True))
        if changed:
            self._archive.current.offers[sku] = market_files.encoded(by_offer)
        return followed

    def _steps_by_offer(self, sku: str) -> dict[str, list[RivalStep]]:
        kept = self._archive.current.offers.get(sku)
        return market_files.decode_offers(kept) if kept else {}

    def _add_steps(self, pair: _Pair, steps: list[RivalStep]) -> bool:
        """Update the offer's steps in today's quarter, and in earlier ones if need be. Say whether anything changed."""
        updated = self._updated(pair, steps)
        if updated == steps:
            return False
        self._archive.reach_back_to(updated[0].day)
        last_quarters_end = market_files.quarter_of(self._today) - DAY
        if steps_through(updated, last_quarters_end) != steps_through(steps, last_quarters_end):
            if steps:
                updated = self._updated(pair, self._archive.offer_steps(pair.product.sku, pair.key))
            updated = self._archive.put_offer_steps(pair.product.sku, pair.key, updated)
        steps[:] = updated
        return True

    def _updated(self, pair: _Pair, kept: Sequence[RivalStep]) -> list[RivalStep]:
        """Give the kept steps with the store's news, any past that they lack, and the quote as it stands."""
        quote = pair.quote
        rival = self._rivals[quote.offer.site]
        steps = history_steps.without_wrong_price(kept, quote)
        has_news = bool(kept) and any(self._is_news(spell.first_day, spell.began_at, kept[-1]) for spell in pair.spells)
        if has_news or pair.has_whole_past:
            past = list(history_steps.past_steps(pair.product, quote, pair.spells, rival=rival))
            if has_news:
                history_steps.add_rival_steps(steps, [new for new in past if self._is_news(new.day, new.at, kept[-1])])
            if pair.has_whole_past:
                steps = history_steps.with_past_filled_in(steps, past)
        since = steps[-1].day if steps else self._today
        if kept:
            since = max(since, self._last_day + DAY)
        if steps and steps[-1].standing is quote.standing and quote.offer.withdrawn:
            return steps  # its leaving is noted already
        latest = history_steps.latest_steps(
            quote, pair.spells, shops_spells=pair.shops_spells, rival=rival, since=since, today=self._today
        )
        history_steps.add_rival_steps(steps, latest)
        return steps

    def _is_news(self, day: date, at: datetime | None, last: RivalStep) -> bool:
        """Tell whether something began after the last morning. A run that was killed may have added `last` since."""
        if at is None:
            return day > self._last_day and day > last.day
        return at > self._last_made_at and day >= last.day and (last.at is None or at > last.at)

    def _as_followed(self, pair: _Pair) -> FollowedOffer:
        offer = pair.quote.offer
        known = pair.known
        merges = known.merges if known and not known.ended and not self._archive.lost_steps else None
        is_lapsed = pair.quote.standing is Standing.LAPSED
        return FollowedOffer(
            site=offer.site,
            offer_id=offer.external_id,
            url=offer.url,
            is_new=is_newly_listed(offer, read_in_full_on=self._archive.register.read_since.get(offer.site)),
            merges=offer.merges if pair.has_whole_past else merges,
            gtin=known.gtin if known and is_lapsed else offer.gtin,
        )

    def _ending_of(self, sku: str, followed: FollowedOffer) -> Standing | None:
        """Say how the history of an offer that is no longer matched ends. None if the match was a mistake."""
        for rejected in self._rejected.get(sku, ()):
            if (rejected.offer.site, rejected.offer.external_id) == (followed.site, followed.offer_id):
                return None
        if followed.ended or followed.site not in self._rivals:
            return Standing.STALE
        offer = self._context.store.get(OFFERS, followed.site, followed.offer_id)
        if offer is None or offer.retired_as_foreign:
            return None
        if offer.withdrawn:
            return Standing.GONE if offer.withdrawn is Withdrawal.GONE else Standing.VANISHED
        return Standing.LAPSED if barcode_changed(followed.gtin, offer.gtin) else None

    def _end(self, by_offer: Mapping[str, list[RivalStep]], offer: FollowedOffer, standing: Standing) -> bool:
        steps = by_offer.get(steps_key(offer.site, offer.offer_id))
        if offer.ended or not steps or steps[-1].standing is Standing.GONE:
            return False
        return history_steps.add_rival_steps(steps, [RivalStep(self._today, standing, self._now)])


def _pairs_of(comparison: Comparison, known: Sequence[FollowedOffer]) -> Iterator[_Pair]:
    by_id = {(offer.site, offer.offer_id): offer for offer in known}
    for quote in comparison.quotes:
        followed = by_id.get((quote.offer.site, quote.offer.external_id))
        is_lapsed = quote.standing is Standing.LAPSED  # such a quote may carry a newer match, as a similar offer
        if (followed and is_lapsed) or (quote.match.kind is MatchKind.IDENTICAL and not is_lapsed):
            yield _Pair(comparison.product, quote, followed)

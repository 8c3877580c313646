"""Work out what we know of a site from its record."""

from dataclasses import replace
from datetime import date

from pricedawn.jobs.offers.health import nights_hold_on
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.coverage import Coverage, CoverageState
from pricedawn.model.site import Night, Phase, SiteRecord
from pricedawn.model.status import GONE_STATUSES, TURNED_AWAY, SiteState

_A_FEW_OFFERS = 2
_SHARE_THAT_MAY_BE_MISSING = 0.1
_REFUSALS_THAT_ARE_NEWS = 2  # nights in a row; a firewall that refuses a site's first night often lifts


def coverage_of(record: SiteRecord, today: date, *, is_resting: bool = False) -> Coverage:
    """Give the site's coverage this morning. One that rests, by its schedule or after refusals, keeps its last."""
    last = last_coverage(record)
    if record.set_aside:
        return replace(last, state=CoverageState.SET_ASIDE, since=None, cause=None)
    night = record.night
    if night and (night.day == today or is_resting):
        return last
    unvisited = Coverage(state=last.state, last_priced_on=last.last_priced_on, since=last.since, cause=last.cause)
    if last.state in (CoverageState.BLIND, CoverageState.NEVER_OPEN):
        return unvisited
    cause = Problem.of("coverage.not_visited")
    if last.is_trouble and night and night.refusals_in_a_row:  # it is the pause that keeps us away
        cause = Problem.of("coverage.asked_to_wait")
    return replace(unvisited, state=CoverageState.UNREAD, since=last.since or today, cause=cause)


def last_coverage(record: SiteRecord) -> Coverage:
    """Give the coverage that the site's latest night left."""
    night = record.night
    if not night:
        return Coverage(state=CoverageState.UNREAD)
    earlier = record.earlier_coverage or Coverage(state=CoverageState.READ)
    state, cause = _state_and_cause(record, night, earlier)
    coverage = Coverage(
        state=state,
        expected_offers=_expected_offers(night),
        priced_offers=night.prices.priced_offers,
        priced_pages=night.prices.priced_pages,
        unidentified_pages=night.prices.unidentified_pages,
        last_priced_on=night.day if gave_prices(night) else earlier.last_priced_on,
    )
    if state is CoverageState.READ:
        return coverage
    return replace(coverage, since=earlier.since or night.day, cause=cause)


def gave_prices(night: Night) -> bool:
    """Tell whether the night obtained any price. A supplier's price list counts only its offers."""
    if night.prices.expected_offers or night.no_price_because:
        return night.prices.priced_offers > 0
    return night.offers > 0


def was_blind(record: SiteRecord) -> bool:
    """Tell whether the site was blind when its latest night began."""
    return bool(record.earlier_coverage and record.earlier_coverage.state is CoverageState.BLIND)


def _state_and_cause(record: SiteRecord, night: Night, earlier: Coverage) -> tuple[CoverageState, StoredProblem | None]:
    if gave_prices(night):
        shortfall = _shortfall(record, night)
        return (CoverageState.PARTLY_READ if shortfall else CoverageState.READ), shortfall
    if night.stop:
        if _has_always_kept_us_out(record, night, earlier):
            return CoverageState.NEVER_OPEN, _why_stopped(night)
        return CoverageState.UNREAD, _why_stopped(night)
    if night.no_price_because:
        return CoverageState.BLIND, night.no_price_because
    if was_blind(record):
        return CoverageState.BLIND, earlier.cause
    shortfall = _shortfall(record, night)
    if shortfall and not night.read:
        return CoverageState.UNREAD, shortfall
    return (CoverageState.PARTLY_READ if shortfall else CoverageState.READ), shortfall


def _has_always_kept_us_out(record: SiteRecord, night: Night, earlier: Coverage) -> bool:
    """Tell whether the site never gave a price, and has refused us for so long that it is no longer news."""
    if earlier.last_priced_on or record.currencies:
        return False
    if night.stop is SiteState.FORBIDDEN:
        return bool(earlier.since or record.earlier_refused_nights)
    return night.stop in TURNED_AWAY and record.earlier_refused_nights >= _REFUSALS_THAT_ARE_NEWS


def _shortfall(record: SiteRecord, night: Night) -> StoredProblem | None:
    """Say why the night gave less than we expected of it, if it did."""
    if night.stop:
        return _why_stopped(night)
    if night.phase is not Phase.OVER:
        return Problem.of("coverage.asked_to_wait") if night.refusals_in_a_row else Problem.of("coverage.unfinished")
    expected = _expected_offers(night)
    missing = expected - night.prices.priced_offers
    are_all_missing = missing > 0 and not night.prices.priced_offers
    if are_all_missing or missing > max(_A_FEW_OFFERS, expected * _SHARE_THAT_MAY_BE_MISSING):
        return _why_offers_are_missing(night)
    if nights_hold_on(record, night.day):
        return Problem.of("coverage.held")
    return next((failure for failure in night.failed_sitemaps if not _is_dead_address(failure)), None)


def _why_offers_are_missing(night: Night) -> StoredProblem:
    if night.no_price_because:
        return night.no_price_because
    if night.forbidden and night.unasked_offers:
        return Problem.of("coverage.pages_forbidden")
    return night.list_problem or Problem.of("coverage.pages_silent")


def _expected_offers(night: Night) -> int:
    return night.prices.expected_offers + night.unasked_offers


def _why_stopped(night: Night) -> StoredProblem:
    if night.stop is SiteState.MOVED:
        return Problem.of("coverage.moved", address=night.detail or "")
    return night.detail or Problem.of("coverage.unfinished")


def _is_dead_address(failure: StoredProblem) -> bool:
    cause = failure.values.get("cause") if isinstance(failure, Problem) else None
    return isinstance(cause, Problem) and cause.values.get("status") in GONE_STATUSES
